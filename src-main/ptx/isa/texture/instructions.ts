/** `tex`, `tld4`, `txq` and the surface instructions, on texture and surface objects. */
import { entryOf } from '../../../../src-shared/collections';
import { lowestLane } from '../../../trace/bits';
import { cellAt } from '../../machine/access';
import { KernelFault } from '../../machine/fault';
import { LANES } from '../../machine/lanes';
import { type Port, type Run, writeWord } from '../../machine/ports';
import type { Views } from '../../machine/views';
import type { Warp, WarpLaunch } from '../../machine/warp';
import type { Site } from '../../program/site';
import { itemsOf, type Operand } from '../../syntax/tree';
import { bytesOf } from '../../syntax/types';
import type { InstructionTable, Semantics } from '../table';
import { decodeDescriptor, DESCRIPTOR_BYTES, sizeOf, texelBytesOf, type TextureDescriptor } from './descriptor';
import {
  CUBE_FACES,
  givesFloats,
  levelOfGradients,
  type Lookup,
  onCube,
  texelAddressOf,
  TextureSampler,
} from './sampler';

interface Geometry {
  dimensions: number;
  /** The first coordinate is then the layer's number. */
  isLayered?: boolean;
  isCube?: boolean;
}

const GEOMETRIES: Record<string, Geometry> = {
  '1d': { dimensions: 1 },
  '2d': { dimensions: 2 },
  '3d': { dimensions: 3 },
  a1d: { dimensions: 1, isLayered: true },
  a2d: { dimensions: 2, isLayered: true },
  cube: { dimensions: 3, isCube: true },
  acube: { dimensions: 3, isCube: true, isLayered: true },
};
const CHANNELS = { r: 0, g: 1, b: 2, a: 3 };
const QUERIES: Record<string, keyof TextureDescriptor> = {
  width: 'width',
  height: 'height',
  depth: 'depth',
  array_size: 'depth',
  num_mipmap_levels: 'levels',
  normalized_coords: 'normalizedCoordinates',
};
/** What the trace says of each lane's access, since a texel's size is not known before the kernel runs. */
const RECORDED_BYTES = 4;

const ADDRESSES = new Int32Array(2 * LANES);

type LaneValue = (warp: Warp, lane: number) => number;

function valueOf(site: Site, operand: Operand, type: string): LaneValue {
  const { offset, stride } = site.source(operand, type);
  return type === 'f32'
    ? ({ registers }, lane) => registers.f32[(offset + stride * lane) >> 2]
    : ({ registers }, lane) => registers.s32[(offset + stride * lane) >> 2];
}

/** The array is filled again for each lane. */
function valuesOf(
  site: Site,
  operands: Operand[],
  count: number,
  type: string,
): (warp: Warp, lane: number) => number[] {
  if (operands.length < count) site.fail('it has too few coordinates');
  const readers = operands.slice(0, count).map((operand) => valueOf(site, operand, type));
  const values = readers.map(() => 0.5);
  return (warp, lane) => {
    for (let at = 0; at < count; at++) values[at] = readers[at](warp, lane);
    return values;
  };
}

/** No object is made or destroyed under a launch that uses it, but memory that grows voids its views. */
const SAMPLERS = new WeakMap<WarpLaunch, { views: Views; byHandle: Map<number, TextureSampler> }>();

function samplerOf(warp: Warp, lane: number, handle: number): TextureSampler {
  let known = SAMPLERS.get(warp.launch);
  if (known?.views !== warp.memory.global)
    SAMPLERS.set(warp.launch, (known = { views: warp.memory.global, byHandle: new Map() }));
  const { buffer } = known.views.u8;
  const indexOf = (address: number, bytes: number): number =>
    cellAt(warp, lane, 'global', 'needs, for a texture or surface,', address, bytes, 1).index;
  return entryOf(known.byHandle, handle, () => {
    const texture = decodeDescriptor(new Uint8Array(buffer, indexOf(handle, DESCRIPTOR_BYTES), DESCRIPTOR_BYTES));
    if (!texture)
      throw new KernelFault('out-of-bounds', warp, lane, 'uses something that is no texture or surface object');
    return new TextureSampler(
      texture,
      new DataView(buffer, indexOf(texture.address, sizeOf(texture)), sizeOf(texture)),
    );
  });
}

/** What a lane does with the object that it names. It gives the address that stands for its access. */
type LaneAction = (warp: Warp, lane: number, texture: TextureSampler) => number;

function withObjects(site: Site, operand: Operand, opcode: string, writes: boolean, act: LaneAction): Run {
  if (operand.kind !== 'address' || operand.base.kind !== 'register')
    site.fail('only texture and surface objects are supported');
  const locator = site.locator({ kind: 'address', base: operand.base, offset: 0 }, 'global', 'reads', RECORDED_BYTES);
  site.usage.opcodes = [opcode];
  site.touches.push({ space: 'global', reads: true, writes });
  return (warp, mask) => {
    let handle = locator.address(warp, lowestLane(mask));
    let sampler = samplerOf(warp, lowestLane(mask), handle);
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      if (locator.address(warp, lane) !== handle)
        sampler = samplerOf(warp, lane, (handle = locator.address(warp, lane)));
      const address = act(warp, lane, sampler);
      ADDRESSES[2 * lane] = address & -RECORDED_BYTES;
      ADDRESSES[2 * lane + 1] = address / 2 ** 32;
    }
    if (warp.recorder.isRecording) warp.recorder.noteAddresses(locator.slot, ADDRESSES, 0, 2, true);
  };
}

const coordinatesIn = (operand: Operand): Operand[] =>
  operand.kind === 'address' ? (operand.rest ?? []).flatMap(itemsOf) : [];

function layerOf(site: Site, { isLayered }: Geometry, coordinates: Operand[]): LaneValue {
  return isLayered ? valueOf(site, coordinates.shift() ?? site.fail('it names no layer'), 's32') : () => 0;
}

/** Reads the operands that say where to sample. */
function lookupOf(site: Site, geometry: Geometry): (warp: Warp, lane: number, texture: TextureDescriptor) => Lookup {
  const { dimensions, isCube } = geometry;
  const type = site.type;
  const given = coordinatesIn(site.operand(1));
  const layer = layerOf(site, geometry, given);
  const coordinates = valuesOf(site, given, dimensions, type);
  const more = site.operands.slice(2);
  const next = (valueType: string, count = dimensions): ReturnType<typeof valuesOf> =>
    valuesOf(site, itemsOf(more.shift() ?? site.fail('it has too few operands')), count, valueType);
  const detail = site.pick(['base', 'level', 'grad']);
  const level = detail === 'level' ? next(type, 1) : undefined;
  const gradients = detail === 'grad' ? [next('f32'), next('f32')] : undefined;
  const offsets = more[0]?.kind === 'list' ? next('s32') : undefined;
  if (more.length > 0) site.fail('comparing depths is not supported');
  const lookup: Lookup = { coordinates: [], isIndex: type !== 'f32', slice: 0, level: 0, offsets: [] };
  return (warp, lane, texture) => {
    lookup.coordinates = coordinates(warp, lane);
    lookup.slice = layer(warp, lane);
    if (level) [lookup.level] = level(warp, lane);
    if (gradients) lookup.level = levelOfGradients(texture, ...gradients.map((steps) => steps(warp, lane)));
    if (offsets) lookup.offsets = offsets(warp, lane);
    if (!isCube) return lookup;
    const { face, coordinates: onFace } = onCube(lookup.coordinates);
    const scale = texture.normalizedCoordinates ? 1 : texture.width;
    return { ...lookup, coordinates: onFace.map((value) => value * scale), slice: CUBE_FACES * lookup.slice + face };
  };
}

function targetsOf(site: Site, type: string): Port[] {
  const items = itemsOf(site.operand(0));
  if (items.some(({ kind }) => kind === 'list')) site.fail('sparse textures are not supported');
  return items.map((item) => site.target(item, type));
}

const fetch: Semantics = (site) => {
  if (!site.has('v4') || bytesOf(site.types[0]) !== 4) site.fail('only four results of 32 bits are supported');
  const channel = site.instruction.name === 'tld4' ? site.choose(CHANNELS) : undefined;
  const lookupAt = lookupOf(site, site.choose(GEOMETRIES));
  const targets = targetsOf(site, 'b32');
  const opcode = channel !== undefined ? 'TLD4' : site.type === 'f32' ? 'TEX' : 'TLD';
  return withObjects(site, site.operand(1), opcode, false, (warp, lane, sampler) => {
    const lookup = lookupAt(warp, lane, sampler.texture);
    const values = channel === undefined ? sampler.sample(lookup) : sampler.gather(lookup, channel);
    const results = givesFloats(sampler.texture) ? warp.registers.f32 : warp.registers.s32;
    for (let at = 0; at < targets.length; at++)
      results[(targets[at].offset + targets[at].stride * lane) >> 2] = values[at];
    return sampler.lastAddress;
  });
};

/** A surface's first coordinate counts bytes. */
const surface: Semantics = (site) => {
  const writes = site.instruction.name === 'sust';
  const [where, what] = writes ? [0, 1] : [1, 0];
  const geometry = site.choose(GEOMETRIES);
  const outside = site.pick(['trap', 'clamp', 'zero']);
  site.pick(['v2', 'v4']);
  site.pick(['ca', 'cg', 'cs', 'cv', 'wb', 'wt']);
  const given = coordinatesIn(site.operand(where));
  const layer = layerOf(site, geometry, given);
  const coordinates = valuesOf(site, given, geometry.dimensions, 's32');
  const elementBytes = bytesOf(site.type);
  const ports = itemsOf(site.operand(what)).map((item) =>
    site[writes ? 'source' : 'target'](item, elementBytes === 1 ? 'b16' : site.type),
  );
  const bytes = ports.length * elementBytes;
  return withObjects(site, site.operand(where), writes ? 'SUST' : 'SULD', writes, (warp, lane, { texture }) => {
    const [x, y = 0, z = layer(warp, lane)] = coordinates(warp, lane);
    const lasts = [texture.width * texelBytesOf(texture) - bytes, texture.height - 1, texture.depth - 1];
    const within = [x, y, z].map((value, axis) => Math.max(Math.min(value, lasts[axis]), 0));
    const isOutside = outside !== 'clamp' && [x, y, z].some((value, axis) => value !== within[axis]);
    if (isOutside && outside === 'trap')
      throw new KernelFault(
        'out-of-bounds',
        warp,
        lane,
        `goes outside its surface, to byte ${x} of row ${y} of slice ${z}`,
      );
    const address = texelAddressOf(texture, 0, within[1], within[2]) + within[0];
    const { views, index } = cellAt(warp, lane, 'global', writes ? 'writes' : 'reads', address, bytes, elementBytes);
    const registers = warp.registers.u8;
    ports.forEach(({ offset, stride }, at) => {
      const [inRegister, inMemory] = [offset + stride * lane, index + at * elementBytes];
      if (!writes) registers.fill(0, inRegister, inRegister + Math.max(elementBytes, 2));
      if (isOutside) return;
      if (writes) views.u8.set(registers.subarray(inRegister, inRegister + elementBytes), inMemory);
      else registers.set(views.u8.subarray(inMemory, inMemory + elementBytes), inRegister);
    });
    return address;
  });
};

const query: Semantics = (site) => {
  const field = site.choose(QUERIES);
  const [target] = targetsOf(site, 'b32');
  return withObjects(site, site.operand(1), 'TXQ', false, (warp, lane, { texture }) => {
    writeWord(warp, target, lane, texture[field]);
    return texture.address;
  });
};

export const TEXTURE: InstructionTable = { '{tex,tld4}.*': fetch, '{suld,sust}.b.*': surface, '{txq,suq}.*': query };
