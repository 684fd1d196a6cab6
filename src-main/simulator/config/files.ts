/** Configuration files of either kind. Accel-Sim's count as one, and come first. */
import { basename, dirname, extname, resolve } from 'node:path';
import type { Diagnostic } from '../../../src-shared/diagnostic';
import { architectureOf, translate } from './accel-sim';
import { AccelSimOptions, isAccelSimConfig } from './accel-sim-options';
import { nearestPreset } from './presets';
import { readSmallText } from './small-text';
import type { GpuFile } from './yaml-file';

export async function readGpuFiles(paths: string[], diagnostics: Diagnostic[]): Promise<GpuFile[]> {
  const files: GpuFile[] = [];
  const options = new AccelSimOptions();
  let firstAccelSimFile: string | undefined;
  for (const path of paths) {
    const text = await readSmallText(path);
    if (isAccelSimConfig(text)) {
      firstAccelSimFile ??= path;
      await options.add(text, path);
    } else
      files.push({ name: basename(path, extname(path)), ...(await import('./yaml-file')).readGpuYaml(text, path) });
  }
  if (firstAccelSimFile === undefined) return files;
  const architecture = architectureOf(options);
  const translated = translate(options);
  diagnostics.push(...translated.diagnostics);
  const name = `${basename(dirname(resolve(firstAccelSimFile)))} (Accel-Sim configuration)`;
  return [{ name, base: architecture ? nearestPreset(architecture) : undefined, values: translated.values }, ...files];
}
