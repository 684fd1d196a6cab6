/** Loads the user's own policies. This runs their code, so only a path that the user gave may come here, never one from a file. */
import { hash } from 'node:crypto';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { InputError } from '../../../src-shared/diagnostic';
import type { GpuParameter } from '../../../src-shared/gpu';
import type { Plugin, PolicyKind } from '../../../src-shared/plugin';
import { mapOf, refusalOf } from '../../io/schema';
import { listParameters, PARAMETERS } from '../config/parameters';
import { readSmallText } from '../config/small-text';
import { BUILT_IN } from '../policies/built-in';
import { POLICY_KEYS } from '../policies/policies';
import { blame, guarded } from './guards';
import { type LoadedPlugin, schemaWith } from './schema';

const HASH_LENGTH = 16;
const KINDS = [...new Set(Object.values(POLICY_KEYS))];
const RESERVED_NAMES = new Set(Object.keys(PARAMETERS).map((key) => key.split('.')[0]));

const word = z.string().regex(/^[a-z][a-z\d]*$/i, 'a name is a letter, and then letters and digits');
const makers = z
  .record(
    word,
    z.custom((value) => typeof value === 'function', 'must be a function that makes the policy'),
  )
  .optional();
const parameter = mapOf({
  description: z.string(),
  default: z.number(),
  min: z.number(),
  max: z.number(),
  type: z.enum(['integer', 'number']).optional(),
}).refine((each) => each.min <= each.default && each.default <= each.max, 'its default must be from min to max');

const plugin = mapOf({
  name: word.refine((name) => !RESERVED_NAMES.has(name), "the GPU's own parameters begin with this name"),
  parameters: z
    .record(
      word.refine((key) => key !== 'hash', 'this name is taken'),
      parameter,
    )
    .optional(),
  counters: z.array(word).optional(),
  ...(Object.fromEntries(KINDS.map((kind) => [kind, makers])) as Record<PolicyKind, typeof makers>),
});

async function load(file: string): Promise<LoadedPlugin> {
  const digest = hash('sha256', await readSmallText(file)).slice(0, HASH_LENGTH);
  // A thread keeps the modules that it has loaded, so an edited file needs another address.
  const module = (await import(/* @vite-ignore */ `${pathToFileURL(file).href}?${digest}`).catch((error) => {
    throw blame(file, error);
  })) as { default?: unknown };
  if (!module.default)
    throw new InputError('a plug-in needs a default export, such as { name, prefetchers }', { file });
  const parsed = plugin.safeParse(module.default);
  if (!parsed.success) {
    const [keys, reason] = refusalOf(parsed.error);
    throw new InputError(`${keys.map(String).join('.')}: ${reason}`, { file });
  }
  const checked = parsed.data as Plugin;
  if (KINDS.every((kind) => Object.keys(checked[kind] ?? {}).length === 0))
    throw new InputError(`the plug-in has no policy; it needs one of ${KINDS.join(', ')}`, { file });
  return { ...checked, ...guarded(checked, file), file, hash: digest };
}

export async function loadPlugins(files: string[]): Promise<LoadedPlugin[]> {
  const plugins: LoadedPlugin[] = [];
  for (const file of new Set(files.map((path) => resolve(path)))) {
    const loaded = await load(file);
    const isTaken = (kind: PolicyKind, name: string): boolean =>
      ['none', ...BUILT_IN[kind]].includes(name) || plugins.some((other) => Object.hasOwn(other[kind] ?? {}, name));
    const taken = KINDS.flatMap((kind) => Object.keys(loaded[kind] ?? {}).filter((name) => isTaken(kind, name)));
    if (plugins.some(({ name }) => name === loaded.name)) taken.push(loaded.name);
    if (taken.length > 0) throw new InputError(`the name ${taken[0]} is taken; give this one another`, { file });
    plugins.push(loaded);
  }
  return plugins;
}

export async function parametersWith(files: string[]): Promise<GpuParameter[]> {
  return listParameters(schemaWith(await loadPlugins(files))).filter(({ key }) => !key.endsWith('.hash'));
}
