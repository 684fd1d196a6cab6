import { build } from '../../scripts/checkout.cjs';

/** Worker threads and the command line run from the build. */
export function setup() {
  build(['main']);
}
