/** Changes to a specification that are asked for as `Component.attribute=value` or `variable=value`. */
import { InputError } from '../../../src-shared/diagnostic';
import type { Configuration } from '../../../src-shared/run';
import { ATTRIBUTES } from './architecture';
import { Field, keyword } from './field';

const CHILD_KEYS = ['nodes', 'subtree', 'local', 'storage', 'arithmetic'];
const MESH_KEYS = ['meshX', 'meshY'];

export interface Override {
  /** Absent for a variable. */
  component?: string;
  key: string;
  value: Field;
}

export function parseOverrides(settings: readonly string[]): Override[] {
  return settings.map((setting) => {
    const [, component, key, text] = /^(?:([^=]+)\.)?([^=.]+)=(.+)$/.exec(setting) ?? [];
    if (key === undefined) throw new InputError(`"${setting}" is not of the form Component.attribute=value`);
    const label = setting.slice(0, setting.indexOf('='));
    return {
      component,
      key: keyword(key),
      value: new Field(Number.isNaN(Number(text)) ? text : Number(text), label, {}),
    };
  });
}

function nameOf(node: Field): string | undefined {
  return node.find('name')?.text().replace(/\[.*/, '');
}

function childrenOf(node: Field): Field[] {
  return CHILD_KEYS.flatMap((key) => node.find(key)?.itemsOrSelf() ?? []);
}

function namedNodes(node: Field): Field[] {
  return [...(nameOf(node) === undefined ? [] : [node]), ...childrenOf(node).flatMap(namedNodes)];
}

function withEntry(map: Field, key: string, value: Field, dropped: readonly string[] = []): Field {
  return map.with(new Map([...map.entries()].filter(([other]) => !dropped.includes(other))).set(key, value));
}

/** The other spellings of an attribute go, so that none of them takes precedence. */
function withAttribute(node: Field, { key, value }: Override, hasNodes: boolean): Field {
  const section = hasNodes && MESH_KEYS.includes(key) ? 'spatial' : 'attributes';
  const isFlat = !hasNodes && !node.find('attributes', 'class');
  const attributes = isFlat ? node : (node.find(section) ?? node.with(null));
  const spellings: string[][] = Object.values(ATTRIBUTES);
  value.indexIn([...new Set([...attributes.entries().keys(), ...spellings.flat(), ...MESH_KEYS])], 'attribute', key);
  const changed = withEntry(
    attributes,
    key,
    value,
    spellings.find((keys) => keys.includes(key)),
  );
  return isFlat ? changed : withEntry(node, section, changed);
}

export function overrideArchitecture(architecture: Field, overrides: Override[]): Field {
  const names = namedNodes(architecture).flatMap((node) => nameOf(node) ?? []);
  const own = overrides.filter(({ component }) => component !== undefined);
  for (const { component, value } of own) value.indexIn(names, 'component', component);
  const hasNodes = architecture.find('nodes') !== undefined;

  function rewrite(node: Field): Field {
    if (Array.isArray(node.value)) return node.with(node.value.map(rewrite));
    const entries = [...node.entries()].map(
      ([key, field]) => [key, CHILD_KEYS.includes(key) ? rewrite(field) : field] as const,
    );
    return own
      .filter(({ component }) => component === nameOf(node))
      .reduce((changed, override) => withAttribute(changed, override, hasNodes), node.with(new Map(entries)));
  }
  return own.length > 0 ? rewrite(architecture) : architecture;
}

export function overrideVariables(variables: Field | undefined, overrides: Override[]): Field | undefined {
  return overrides
    .filter(({ component }) => component === undefined)
    .reduce((changed, { key, value }) => {
      if (!changed?.find(key))
        return value.fail(`there is no variable ${key}; an attribute is set as Component.${key}`);
      return withEntry(changed, key, value);
    }, variables);
}

/** The variables and attributes as written, under the keys that would override them. */
export function statedSettings(architecture: Field, variables: Field | undefined): Configuration {
  const scalars = (prefix: string, map: Field | undefined): [string, Configuration[string]][] =>
    [...(map?.entries() ?? [])].flatMap(([key, { value }]) =>
      typeof value === 'object' || key === 'version' || value === Infinity ? [] : [[prefix + key, value]],
    );
  const attributes = namedNodes(architecture).flatMap((node) =>
    ['attributes', 'spatial'].flatMap((section) => scalars(`${nameOf(node)}.`, node.find(section))),
  );
  return Object.fromEntries([...scalars('', variables), ...attributes]);
}
