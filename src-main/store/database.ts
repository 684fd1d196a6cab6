/** Opens a workspace's file: creates it, brings it up to date, or refuses it untouched. */
import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite, { type Database } from 'better-sqlite3';
import { InputError } from '../../src-shared/diagnostic';
import { isOnNetwork } from './location';
import { MIGRATIONS } from './migrations';

/** "WRPS", in the file's header. */
const APPLICATION_ID = 0x57525053;
const BUSY_TIMEOUT_MS = 60_000;
const JOURNAL_LIMIT_BYTES = 16 << 20;
const NOT_A_WORKSPACE = 'this is not a Warpscope workspace; it was left as it is';

/** What SQLite's primary result codes mean to the owner of a workspace. */
const FAILURES: Record<string, string> = {
  NOTADB: NOT_A_WORKSPACE,
  CANTOPEN: 'cannot open the workspace: it is a folder, or its permissions forbid it',
  READONLY: 'cannot write to the workspace: it, or its folder, is read-only',
  FULL: 'the disk is full. The runs stored before are intact',
  IOERR: 'cannot read or write the workspace; the disk or your quota may be full. The runs stored before are intact',
  BUSY: 'another program has kept the workspace locked for a minute',
  CORRUPT: 'the workspace is damaged',
};

/** Puts a failure of the file into words. Any other error comes back as it is. */
export function explainStoreFailure(error: unknown, path: string): unknown {
  const reason = error instanceof Sqlite.SqliteError && FAILURES[error.code.split('_')[1]];
  return reason ? new InputError(reason, { file: path }) : error;
}

/** The file's format, which is 0 for an empty one. */
function formatOf(db: Database, latest: number): number {
  const { application, format, tables } = db
    .prepare(
      `SELECT application_id AS application, user_version AS format, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { application: number; format: number; tables: number };
  if (application !== APPLICATION_ID && (application || format || tables)) {
    throw new InputError(NOT_A_WORKSPACE, { file: db.name });
  }
  if (format > latest) {
    const reason = `a newer Warpscope wrote this workspace (format ${format}; this one reads up to ${latest}). Upgrade to open it`;
    throw new InputError(reason, { file: db.name });
  }
  return format;
}

function backUp(path: string, format: number): void {
  const backup = `${path}.format-${format}.backup`;
  // VACUUM cannot run in the caller's transaction, whose lock keeps other writers out meanwhile.
  const reader = new Sqlite(path, { readonly: true });
  try {
    rmSync(backup, { force: true });
    reader.prepare('VACUUM INTO ?').run(backup);
  } finally {
    reader.close();
  }
}

function migrate(db: Database, migrations: readonly string[]): void {
  // This takes effect only before the first table is made.
  db.pragma('auto_vacuum = INCREMENTAL');
  db.transaction(() => {
    // Another process may have got here first.
    const format = formatOf(db, migrations.length);
    if (format === migrations.length) return;
    if (format > 0) backUp(db.name, format);
    for (const migration of migrations.slice(format)) db.exec(migration);
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate();
}

function chooseJournal(db: Database): void {
  // WAL shares memory between the processes that have the file open, which two machines cannot.
  const mode = isOnNetwork(db.name) ? 'delete' : 'wal';
  try {
    db.pragma(`journal_mode = ${mode}`);
  } catch (error) {
    // A change of mode needs the file to itself. Either mode is correct on one machine, and the next opening tries again.
    if (!/^SQLITE_(BUSY|READONLY)/.test((error as { code: string }).code)) throw error;
    return;
  }
  db.pragma(`synchronous = ${mode === 'wal' ? 'NORMAL' : 'FULL'}`);
  db.pragma(`journal_size_limit = ${JOURNAL_LIMIT_BYTES}`);
}

export function openDatabase(path: string, migrations = MIGRATIONS): Database {
  let db: Database | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    db = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS });
    if (formatOf(db, migrations.length) < migrations.length) migrate(db, migrations);
    chooseJournal(db);
    db.pragma('foreign_keys = ON');
    return db;
  } catch (error) {
    db?.close();
    throw explainStoreFailure(error, path);
  }
}
