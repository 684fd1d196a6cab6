import { type BlockSource, pieceBlocksOf } from './block-source';
import { volume } from './model';

const TURN_INSTRUCTIONS = 50_000;

/** Runs a launch to its end with no timing. It records for as long as `records` says so. */
export function drain(source: BlockSource, records: () => boolean, progress: (fraction: number) => void): void {
  const total = volume(source.header.grid);
  let done = 0;
  for (let block; records() && (block = source.nextBlock({ take: () => {} })); progress(++done / total))
    while (!block.ended) if (records() || block.skip(TURN_INSTRUCTIONS) === 0) block.record(TURN_INSTRUCTIONS);
  for (const piece = pieceBlocksOf(source); done < total; progress((done = Math.min(total, done + piece)) / total))
    source.skipBlocks(Math.min(piece, total - done));
}
