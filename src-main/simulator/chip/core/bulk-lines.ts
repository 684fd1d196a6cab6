import { joinAddress } from '../../../trace/bits';
import { LINE_BYTES } from '../../../trace/line-numbers';
import { NO_WORDS, type RecordCursor } from '../../../trace/record-cursor';
import { numbers } from '../memory/request';

const MAX_PIECE_BYTES = 1 << 18;

/** Steps through the lines that a bulk copy's record touches. The pieces share the copy's bytes evenly. */
export class BulkLines {
  line: i32 = 0;
  sectors: i32 = 0;
  private words: Int32Array = NO_WORDS;
  private nextPieceAt: i32 = 0;
  private piecesLeft: i32 = 0;
  private bytesEach: i32 = 0;
  /** The present piece's first line, and what is left of the piece in bytes from there. */
  private base: f64 = 0;
  private from: i32 = 0;
  private end: i32 = 0;

  begin(record: RecordCursor): void {
    const bytes: f64 = record.words[record.addressAt + 1];
    this.words = record.words;
    this.piecesLeft = record.words[record.addressAt + 2];
    this.nextPieceAt = record.addressAt + 3;
    this.bytesEach = min(max(1, i32(Math.ceil(bytes / max(1, this.piecesLeft)))), MAX_PIECE_BYTES);
    this.from = this.end = 0;
  }

  /** False when there is no more. */
  next(): boolean {
    if (this.from >= this.end && !this.nextPiece()) return false;
    const from = this.from;
    const last = min(this.end - 1, from | (LINE_BYTES - 1));
    this.line = numbers.lineAt(this.base + from);
    this.sectors = (15 << ((from >> 5) & 3)) & (15 >> (3 - ((last >> 5) & 3)));
    this.from = last + 1;
    return true;
  }

  private nextPiece(): boolean {
    if (this.piecesLeft === 0) return false;
    const low = this.words[this.nextPieceAt];
    this.from = low & (LINE_BYTES - 1);
    this.end = this.from + this.bytesEach;
    this.base = joinAddress(low - this.from, this.words[this.nextPieceAt + 1]);
    this.nextPieceAt += 2;
    this.piecesLeft--;
    return true;
  }
}
