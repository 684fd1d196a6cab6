import { readWhole } from '../../import/text/whole';

/** Whole libraries of kernels are some tens of MiB. */
export const MAX_PTX_MEGABYTES = 128;

export function readPtx(path: string): Promise<string> {
  return readWhole(path, MAX_PTX_MEGABYTES, 'a PTX file');
}
