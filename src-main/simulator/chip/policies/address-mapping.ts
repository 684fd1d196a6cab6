import * as plugins from '../plugins';

/** 30 well-mixed bits. */
export function scramble(value: i32): i32 {
  const mixed = (value ^ (value >>> 15)) * 0x2c1b3c6d;
  return ((mixed ^ (mixed >>> 13)) * 0x297a2d39) >>> 2;
}

/** As in `src-shared/plugin.ts`. */
export abstract class AddressMapping {
  abstract targetOf(piece: i32, count: i32): i32;
}

/** Each run of `count` pieces covers every target once, from a hashed start: streams and strides both spread. */
class Hashed extends AddressMapping {
  targetOf(piece: i32, count: i32): i32 {
    const run = (piece / count) | 0;
    const target = piece - run * count + (scramble(run) % count);
    return target < count ? target : target - count;
  }
}

/** Plain interleaving. Strides that share a factor with the count crowd on few targets. */
class Linear extends AddressMapping {
  targetOf(piece: i32, count: i32): i32 {
    return piece % count;
  }
}

class PluginMapping extends AddressMapping {
  private readonly policy: i32 = plugins.makePolicy('l2.mapping', 0);

  targetOf(piece: i32, count: i32): i32 {
    return plugins.targetOf(this.policy, piece, count);
  }
}

export function newMapping(): AddressMapping {
  if (plugins.isChosen('l2.mapping', 'hashed')) return new Hashed();
  if (plugins.isChosen('l2.mapping', 'linear')) return new Linear();
  return new PluginMapping();
}
