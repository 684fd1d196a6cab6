/** The runs themselves, for scripts and for `import`. It is written launch by launch, never as one string. */
import type { Diagnostic } from '../../../src-shared/diagnostic';
import { formatCount } from '../../../src-shared/format';
import { EXPORT_HEADER, MAX_EXPORT_BYTES } from '../../../src-shared/report-formats';
import type { Selection } from '../selection';

/** Leaves room, within what `import` reads, for all that is not details. */
const DETAILS_BUDGET_BYTES = MAX_EXPORT_BYTES / 2;

function detailsLeftOut(launches: number): Diagnostic {
  const message = `The listings and timelines of ${formatCount(launches, 'launch', 'launches')} were left out of the export, which would have been too large.`;
  return {
    severity: 'warning',
    code: 'details-left-out',
    message,
    advice: 'Export fewer runs at a time, or pass on the workspace itself.',
  };
}

/** The object's text, open for more fields. */
function unclosed(fields: object): string {
  return JSON.stringify(fields).slice(0, -1);
}

export function* renderJson(
  { runs, findings, loadDetails }: Selection,
  title: string | undefined,
  budgetBytes: number = DETAILS_BUDGET_BYTES,
): Generator<string> {
  yield `${unclosed({ ...EXPORT_HEADER, title, createdAt: new Date().toISOString() })},"runs":[`;
  for (const [position, { kernels, diagnostics, ...fields }] of runs.entries()) {
    yield `${position === 0 ? '' : ','}\n${unclosed(fields)},"kernels":[`;
    let leftOut = 0;
    for (const [index, kernel] of kernels.entries()) {
      const details = JSON.stringify(loadDetails(fields.id, index)) as string | undefined;
      budgetBytes -= Buffer.byteLength(details ?? '');
      if (details && budgetBytes < 0) leftOut++;
      yield `${index === 0 ? '' : ','}\n${unclosed(kernel)}${details && budgetBytes >= 0 ? `,"details":${details}` : ''}}`;
    }
    yield `],"diagnostics":${JSON.stringify(leftOut === 0 ? diagnostics : [...diagnostics, detailsLeftOut(leftOut)])}}`;
  }
  yield `],\n"findings":${JSON.stringify(findings)}}\n`;
}
