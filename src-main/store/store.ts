import type { Database } from 'better-sqlite3';
import { SqliteChunkStore } from './chunk-store';
import { openDatabase } from './database';
import { clearLooseChunks, takeLease } from './leases';
import { RunTable } from './run-table';

/** One thread's connection to a workspace. */
export class Store {
  readonly chunks: SqliteChunkStore;
  readonly runs: RunTable;
  private readonly db: Database;

  constructor(readonly path: string) {
    this.db = openDatabase(path);
    this.chunks = new SqliteChunkStore(this.db);
    this.runs = new RunTable(this.db, this.chunks);
  }

  /** Keeps every chunk, staged or stored, until the function that it returns is called. */
  lease(): () => void {
    return takeLease(this.db);
  }

  removeRuns(ids: number[]): void {
    this.runs.remove(ids);
    clearLooseChunks(this.db);
  }

  getSetting<Value>(key: string): Value | undefined {
    const json = this.db.prepare<[string], string>('SELECT value FROM settings WHERE key = ?').pluck().get(key);
    return json === undefined ? undefined : (JSON.parse(json) as Value);
  }

  /** Any JSON value; `undefined` removes the setting. */
  setSetting(key: string, value: unknown): void {
    if (value === undefined) this.db.prepare('DELETE FROM settings WHERE key = ?').run(key);
    else this.db.prepare('REPLACE INTO settings VALUES (?, ?)').run(key, JSON.stringify(value));
  }

  /** Changes whenever another connection has written. */
  dataVersion(): number {
    return this.db.pragma('data_version', { simple: true }) as number;
  }

  close(): void {
    this.db.close();
  }
}
