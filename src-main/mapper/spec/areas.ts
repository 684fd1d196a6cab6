/** The chip's area, from the area reference table (ART). */
import { sum } from '../../../src-shared/collections';
import type { Architecture } from '../design';
import { keyword, type Field } from './field';
import { componentName } from './prices';
import { Scope } from './scope';

/** By component, for one instance, in µm². */
export function readAreaTables(sections: Field[]): Map<string, number> {
  const scope = new Scope(undefined);
  const entries = sections.flatMap((section) => section.find('tables')?.items() ?? []);
  return new Map(
    entries.map((entry) => [componentName(entry.require('name').text()), scope.number(entry.require('area'))]),
  );
}

/** Of all instances of the levels that the tables list. Undefined where they list none. */
export function areaMm2({ arithmetic, levels }: Architecture, tables: Map<string, number>): number | undefined {
  const areas = [arithmetic, ...levels].flatMap(({ name, instances }) => {
    const areaUm2 = tables.get(keyword(name));
    return areaUm2 === undefined ? [] : [areaUm2 * instances];
  });
  return areas.length > 0 ? sum(areas, (areaUm2) => areaUm2) / 1e6 : undefined;
}
