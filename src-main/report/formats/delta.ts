import { type Delta, VERDICT_MARKS } from '../../../src-shared/format';

export function deltaText({ text, verdict }: Delta): string {
  return `${text} ${VERDICT_MARKS[verdict]}`.trimEnd();
}
