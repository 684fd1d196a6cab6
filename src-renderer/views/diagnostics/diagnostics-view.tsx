import {
  type Icon,
  IconAlertOctagon,
  IconAlertTriangle,
  IconCircleCheck,
  IconCopy,
  IconInfoCircle,
} from '@tabler/icons-react';
import type { ReactElement } from 'react';
import { type Diagnostic, located } from '../../../src-shared/diagnostic';
import { call } from '../../api';
import { NoData } from '../../components/no-data';
import { IconButton, Panel } from '../../components/panel';
import { RunDot } from '../../components/values';
import { notifyDone } from '../../state/notify';
import type { ViewProps } from '../../state/queries';

/** The gravest first. */
const SEVERITIES: Record<Diagnostic['severity'], { icon: Icon; label: string }> = {
  error: { icon: IconAlertOctagon, label: 'Error' },
  warning: { icon: IconAlertTriangle, label: 'Warning' },
  info: { icon: IconInfoCircle, label: 'Note' },
};

const MOST_SHOWN = 200;

function Lines({
  label,
  lines,
  first,
  marked,
}: {
  label: string;
  lines: string[];
  first?: number;
  marked?: number;
}): ReactElement {
  return (
    <pre className="excerpt" role="group" aria-label={label} tabIndex={0}>
      {lines.map((text, at) => (
        <div key={at} data-marked={(first !== undefined && first + at === marked) || undefined}>
          {first !== undefined && <span className="line-number">{first + at}</span>}
          {text}
        </div>
      ))}
    </pre>
  );
}

function DiagnosticItem({ diagnostic }: { diagnostic: Diagnostic }): ReactElement {
  const { severity, code, message, advice, trust, file, line, excerpt, frames, url } = diagnostic;
  const { icon: Glyph, label } = SEVERITIES[severity];
  return (
    <li data-kind={severity}>
      <Glyph size={18} role="img" aria-label={label} />
      <div>
        <h3>{message}</h3>
        <p className="muted">{located(code, { file, line })}</p>
        {(trust ?? advice ?? url) && (
          <dl className="facts">
            {trust && (
              <>
                <dt>The results</dt>
                <dd>{trust}</dd>
              </>
            )}
            {advice && (
              <>
                <dt>What to do</dt>
                <dd>{advice}</dd>
              </>
            )}
            {url && (
              <>
                <dt>Reported at</dt>
                <dd>
                  <button className="link" onClick={() => void call('openLink', url)}>
                    {url}
                  </button>
                </dd>
              </>
            )}
          </dl>
        )}
        {excerpt && <Lines label="Lines of the file" lines={excerpt.lines} first={excerpt.firstLine} marked={line} />}
        {frames && frames.length > 0 && (
          <>
            <p className="muted">The top of the backtrace</p>
            <Lines label="Backtrace" lines={frames} />
          </>
        )}
      </div>
    </li>
  );
}

async function copyDiagnostics(diagnostics: Diagnostic[]): Promise<void> {
  const texts = diagnostics.map((one) =>
    [located(`${one.severity}: ${one.message}`, one), one.trust, one.advice, one.url, ...(one.frames ?? [])]
      .filter(Boolean)
      .join('\n'),
  );
  await call('copyText', texts.join('\n\n'));
  notifyDone('Copied');
}

export function DiagnosticsView({ origins, summaries, subject }: ViewProps): ReactElement | ReactElement[] {
  if (origins.every(({ diagnostics }) => diagnostics.length === 0))
    return (
      <NoData icon={IconCircleCheck} title="Nothing was skipped, cut short or crashed" commands={['pasteLog']}>
        Open or paste the log of a run that failed to see the cause, which results can be trusted, and what to do.
      </NoData>
    );
  return origins.map(({ id, diagnostics }, at) => {
    const ordered = Object.keys(SEVERITIES).flatMap((severity) =>
      diagnostics.filter((one) => one.severity === severity),
    );
    const status =
      summaries[at].status === 'partial'
        ? 'A partial run: its numbers cover only what could be read.'
        : 'A complete run.';
    const cut =
      ordered.length > MOST_SHOWN ? ` The first ${MOST_SHOWN} of ${ordered.length} diagnostics are shown.` : '';
    const { label } = subject.runs[at];
    const copy = ordered.length > 0 && (
      <IconButton
        label={`Copy the diagnostics of ${label}`}
        icon={IconCopy}
        onClick={() => void copyDiagnostics(ordered)}
      />
    );
    return (
      <Panel
        key={id}
        title={label}
        marker={<RunDot run={subject.runs[at]} />}
        caption={ordered.length > 0 ? status + cut : 'Nothing to report.'}
        wide
        actions={copy}
      >
        {ordered.length > 0 && (
          <ul className="findings">
            {ordered.slice(0, MOST_SHOWN).map((diagnostic, position) => (
              <DiagnosticItem key={position} diagnostic={diagnostic} />
            ))}
          </ul>
        )}
      </Panel>
    );
  });
}
