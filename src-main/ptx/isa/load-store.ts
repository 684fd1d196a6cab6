/** Loads and stores. */
import { copyLoop, type Output } from '../machine/lane-loop';
import { memoryPort, partOf, type Port, registerPort, type Run, wordsOf } from '../machine/ports';
import { PARAMETERS } from '../program/register-file';
import { portTypeOf, type Site } from '../program/site';
import { itemsOf, type Operand } from '../syntax/tree';
import { bytesOf, isFloat, isSigned } from '../syntax/types';
import { accessing, spaceOf } from './memory-modifiers';
import { piecesOf, registerBytes, vectorLengthOf } from './move';
import { type InstructionTable, NOTHING, type Semantics } from './table';

function elementsOf(site: Site, position: number): Operand[] {
  const items = itemsOf(site.operand(position));
  return items.length === vectorLengthOf(site) ? items : site.fail('its vector has the wrong length');
}

/** Copies elements from `first` on into registers. An integer is extended to fill a wider register. */
function loadFrom(site: Site, first: Port, targets: Operand[]): Run {
  const { type } = site;
  const bytes = bytesOf(type);
  const inputs: Port[] = [];
  const outputs: Output[] = [];
  targets.forEach((target, at) => {
    const element = partOf(first, isFloat(type) ? 'u16' : portTypeOf(type), at * bytes);
    const isWidened = bytes < 8 && registerBytes(target) === 8;
    const result = site.target(target, isWidened ? 'b64' : type);
    (bytes < 4 ? [element] : piecesOf(element, bytes)).forEach((piece, word) =>
      outputs.push({ port: partOf(result, 's32', 4 * word), from: [inputs.push(piece) - 1] }),
    );
    const compute = isSigned(type) ? (low: number) => low >> 31 : () => 0;
    if (isWidened) outputs.push({ port: wordsOf(result)[1], compute, from: [inputs.length - 1] });
  });
  return site.loop(inputs, outputs);
}

/** Kernel parameters are in the register file too, so a load from a fixed place among them is a move. */
function parameterOffsetOf(site: Site, address: Operand, bytes: number): number | undefined {
  if (address.kind !== 'address' || address.base.kind !== 'variable') return undefined;
  const { offsets, sizeBytes } = site.symbols.program.parameters;
  const offset = (offsets.get(address.base.variable) ?? NaN) + address.base.offset + address.offset;
  return offset >= 0 && offset + bytes <= sizeBytes && offset % bytesOf(site.type) === 0 ? offset : undefined;
}

const load: Semantics = (site) => {
  const targets = elementsOf(site, 0);
  const bytes = targets.length * bytesOf(site.type);
  const space = spaceOf(site);
  const offset = parameterOffsetOf(site, site.operand(1), bytes);
  if (offset !== undefined) {
    site.usage.parameterOffset = offset;
    return loadFrom(site, registerPort('u8', PARAMETERS + offset, 0), targets);
  }
  const polls = site.pick(['volatile', 'acquire', 'relaxed', 'cv', 'cg']) !== undefined;
  const locator = site.locator(site.operand(1), space, 'reads', bytes);
  return accessing(locator, loadFrom(site, memoryPort('u8'), targets), polls);
};

const store: Semantics = (site) => {
  const bytes = bytesOf(site.type);
  const sources = elementsOf(site, 1);
  const locator = site.locator(site.operand(0), spaceOf(site), 'writes', sources.length * bytes);
  const pieces = sources.flatMap((source) => piecesOf(site.source(source, site.type), bytes));
  const places = pieces.map(({ type }, at) => memoryPort(type, at * Math.min(bytes, 4)));
  return accessing(locator, copyLoop(pieces, places));
};

/** These only advise the caches. */
const advice: Semantics = (site) => {
  site.unread.clear();
  return NOTHING;
};

export const LOAD_STORE: InstructionTable = {
  '{ld,ldu}.*': load,
  'st.*': store,
  '{prefetch,prefetchu,applypriority,discard,createpolicy,cp.async.bulk.prefetch}.*': advice,
  '{membar,fence,griddepcontrol,pmevent,nanosleep,setmaxnreg,stacksave,stackrestore}.*': advice,
};
