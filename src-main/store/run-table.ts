import type { Database } from 'better-sqlite3';
import { InputError } from '../../src-shared/diagnostic';
import type { RunChanges } from '../../src-shared/job-requests';
import type { KernelDetails } from '../../src-shared/kernel';
import type { Run, RunSummary, TraceKind } from '../../src-shared/run';
import type { RunDraft } from '../engine';
import type { RunTrace } from '../trace/model';
import type { SqliteChunkStore } from './chunk-store';
import { DocumentWriter, readDocument } from './documents';
import { readResults, readTrace, writeResults, writeTrace } from './run-documents';

const SUMMARY_COLUMNS = `id, name, workload, format, kind, status, created_at AS createdAt, tags, note, device,
  trace_kind AS traceKind, kernel_count AS kernelCount, layer_count AS layerCount, problem_count AS problemCount, metrics`;
const IN_LIST = 'IN (SELECT value FROM json_each(?))';

interface SummaryRow extends Omit<RunSummary, 'tags' | 'metrics' | 'device' | 'traceKind'> {
  tags: string;
  metrics: string;
  device: string | null;
  traceKind: TraceKind | null;
}

interface RunRow extends SummaryRow {
  resultsKey: string;
  traceKey: string | null;
  provenance: string;
  diagnostics: string;
}

export interface RunLabels {
  tags?: string[];
  note?: string;
  pointKey?: string;
}

function toSummary({ device, traceKind, ...row }: SummaryRow): RunSummary {
  const parsed = { tags: JSON.parse(row.tags) as string[], metrics: JSON.parse(row.metrics) as Run['metrics'] };
  return { ...row, ...parsed, device: device ?? undefined, traceKind: traceKind ?? undefined };
}

function distinct(tags: string[]): string {
  return JSON.stringify([...new Set(tags)]);
}

/** The runs of a workspace. Those in the trash are hidden until they are restored or removed. */
export class RunTable {
  constructor(
    private readonly db: Database,
    private readonly chunks: SqliteChunkStore,
  ) {}

  /** Stages the bulk, then makes the run appear in one small transaction. The caller holds a lease. */
  save(draft: RunDraft, { tags = [], note = '', pointKey }: RunLabels = {}): number {
    const writer = new DocumentWriter(this.chunks);
    const detailKeys = draft.kernels.map(({ details }) => details && writer.write(details));
    const row = {
      name: draft.name,
      workload: draft.workload,
      format: draft.format,
      kind: draft.kind,
      status: draft.status,
      created_at: new Date().toISOString(),
      tags: distinct(tags),
      note,
      device: draft.provenance.device ?? null,
      trace_kind: draft.trace?.kind ?? null,
      kernel_count: draft.kernels.length,
      layer_count: draft.layers.length,
      problem_count: draft.diagnostics.filter(({ severity }) => severity !== 'info').length,
      metrics: JSON.stringify(draft.metrics),
      results_key: writeResults(writer, draft),
      trace_key: draft.trace ? writeTrace(writer, draft.trace) : null,
      point_key: pointKey ?? null,
      provenance: JSON.stringify(draft.provenance),
      diagnostics: JSON.stringify(draft.diagnostics),
    };
    this.chunks.flush();
    return this.db.transaction(() => this.insert(row, detailKeys, [...writer.keys])).immediate();
  }

  private insert(row: object, detailKeys: (string | undefined)[], chunkKeys: string[]): number {
    const columns = Object.keys(row);
    const insert = this.db.prepare(`INSERT INTO runs (${columns.join()}) VALUES (@${columns.join(', @')})`);
    const id = Number(insert.run(row).lastInsertRowid);
    this.db
      .prepare('INSERT INTO kernel_details SELECT ?, key, value FROM json_each(?) WHERE value IS NOT NULL')
      .run(id, JSON.stringify(detailKeys));
    const adopt = this.db.prepare(`INSERT INTO run_chunks SELECT ?, id FROM chunks WHERE key ${IN_LIST}`);
    if (adopt.run(id, JSON.stringify(chunkKeys)).changes < chunkKeys.length) {
      throw new InputError('a part of the trace is no longer in the workspace; try again', { file: this.db.name });
    }
    return id;
  }

  /** Oldest first. */
  list(): RunSummary[] {
    const select = this.db.prepare<[], SummaryRow>(`SELECT ${SUMMARY_COLUMNS} FROM runs WHERE NOT trashed ORDER BY id`);
    return select.all().map(toSummary);
  }

  /** An id comes before a name that is a number. Of several runs with one name, the newest comes first. */
  matching(idOrName: number | string): RunSummary[] {
    const id = /^\d+$/.test(String(idOrName)) ? Number(idOrName) : null;
    const where = (condition: string, value: unknown): SummaryRow[] =>
      this.db
        .prepare<[unknown], SummaryRow>(`SELECT ${SUMMARY_COLUMNS} FROM runs WHERE ${condition} AND NOT trashed`)
        .all(value);
    const byId = where('id = ?', id);
    const rows = byId.length > 0 || typeof idOrName === 'number' ? byId : where('name = ?', idOrName);
    return rows.map(toSummary).sort((a, b) => b.id - a.id);
  }

  private row(id: number): RunRow {
    const columns = `${SUMMARY_COLUMNS}, results_key AS resultsKey, trace_key AS traceKey, provenance, diagnostics`;
    const row = this.db.prepare<[number], RunRow>(`SELECT ${columns} FROM runs WHERE id = ?`).get(id);
    if (!row) throw new InputError(`there is no run ${id}`);
    return row;
  }

  /** Without the kernels' details. */
  load(id: number): Run {
    const row = this.row(id);
    const { name, workload, format, kind, status, createdAt, tags, note, traceKind, metrics } = toSummary(row);
    return {
      ...{ id, name, workload, format, kind, status, createdAt, tags, note, traceKind, metrics },
      ...readResults(this.chunks, row.resultsKey),
      diagnostics: JSON.parse(row.diagnostics) as Run['diagnostics'],
      provenance: JSON.parse(row.provenance) as Run['provenance'],
    };
  }

  loadTrace(id: number): RunTrace | undefined {
    const { traceKey } = this.row(id);
    return traceKey === null ? undefined : readTrace(this.chunks, traceKey);
  }

  /** The key of the run's trace, which is equal for equal traces. */
  traceKey(id: number): string | undefined {
    return this.row(id).traceKey ?? undefined;
  }

  loadDetails(id: number, kernelIndex: number): KernelDetails | undefined {
    const select = this.db.prepare<[number, number], string>(
      'SELECT key FROM kernel_details WHERE run_id = ? AND kernel_index = ?',
    );
    const key = select.pluck().get(id, kernelIndex);
    return key === undefined ? undefined : readDocument(this.chunks, key);
  }

  /** With the kernels' details; launches that have the same share one object. */
  loadWithDetails(id: number): Run {
    const run = this.load(id);
    const select = this.db.prepare<[number], { key: string; kernels: string }>(
      'SELECT key, json_group_array(kernel_index) AS kernels FROM kernel_details WHERE run_id = ? GROUP BY key',
    );
    for (const { key, kernels } of select.all(id)) {
      const details = readDocument<KernelDetails>(this.chunks, key);
      for (const index of JSON.parse(kernels) as number[]) run.kernels[index].details = details;
    }
    return run;
  }

  /** The first other run with the same results and trace. Runs with no results are told apart by their diagnostics. */
  twinOf(id: number): number | undefined {
    const select = this.db.prepare<[number], number | null>(
      `SELECT min(twin.id) FROM runs AS run JOIN runs AS twin USING (results_key, format, metrics)
       WHERE run.id = ? AND twin.id < run.id AND NOT twin.trashed AND twin.trace_key IS run.trace_key
         AND (run.kernel_count + run.layer_count > 0 OR twin.diagnostics = run.diagnostics)`,
    );
    return select.pluck().get(id) ?? undefined;
  }

  findPoint(pointKey: string): number | undefined {
    const select = this.db.prepare<[string], number>('SELECT id FROM runs WHERE point_key = ? AND NOT trashed');
    return select.pluck().get(pointKey);
  }

  update(id: number, { name, tags, note }: RunChanges): void {
    const update = this.db.prepare(
      'UPDATE runs SET name = coalesce(?, name), tags = coalesce(?, tags), note = coalesce(?, note) WHERE id = ?',
    );
    const { changes } = update.run(name ?? null, tags ? distinct(tags) : null, note ?? null, id);
    if (changes === 0) throw new InputError(`there is no run ${id}`);
  }

  addTags(ids: number[], tags: string[]): void {
    const select = this.db.prepare<[string], { id: number; tags: string }>(
      `SELECT id, tags FROM runs WHERE id ${IN_LIST}`,
    );
    const addAll = (): void => {
      for (const row of select.all(JSON.stringify(ids))) {
        const own = JSON.parse(row.tags) as string[];
        if (tags.some((tag) => !own.includes(tag))) this.update(row.id, { tags: [...own, ...tags] });
      }
    };
    this.db.transaction(addAll).immediate();
  }

  setTrashed(ids: number[], trashed: boolean): void {
    this.db.prepare(`UPDATE runs SET trashed = ? WHERE id ${IN_LIST}`).run(Number(trashed), JSON.stringify(ids));
  }

  trashedIds(): number[] {
    return this.db.prepare<[], number>('SELECT id FROM runs WHERE trashed').pluck().all();
  }

  /** Their chunks become loose, unless another run holds them. */
  remove(ids: number[]): void {
    this.db.prepare(`DELETE FROM runs WHERE id ${IN_LIST}`).run(JSON.stringify(ids));
  }
}
