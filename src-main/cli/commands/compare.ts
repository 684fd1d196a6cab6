import { InvalidArgumentError, type Command } from 'commander';
import { checkGate, parseGateRules, type GateRule } from '../../../src-shared/compare/gate';
import { normalise } from '../../../src-shared/compare/normalise';
import { InputError } from '../../../src-shared/diagnostic';
import { compareStoredRuns } from '../../workbench/findings';
import { allOption, rowLimit } from '../options';
import { EXIT, type Session } from '../session';
import { blocks, section, tell } from '../terminal';
import { describeComparison, describeNormalised } from '../views/comparison';
import { describeFindings } from '../views/diagnostics';

interface Options {
  failOn?: GateRule[];
  normalise?: string;
  all?: boolean;
}

function collectRules(text: string, earlier: GateRule[] = []): GateRule[] {
  try {
    return [...earlier, ...parseGateRules([text])];
  } catch (error) {
    throw error instanceof InputError ? new InvalidArgumentError(error.message) : error;
  }
}

export function defineCompare(command: Command, session: Session): void {
  command
    .description('set runs beside a baseline, and explain the differences')
    .argument('<baseline>', 'an id or a name')
    .argument('<runs...>', 'ids or names')
    .option('--fail-on <rule>', "exit with 3 past a limit, such as 'cycles:+5%'; may be repeated", collectRules)
    .option('--normalise <metric>', "tabulate workloads against configurations, relative to the baseline's")
    .addOption(allOption())
    .action(async (baseline: string, others: string[], options: Options) => {
      const runs = session.loadRuns([baseline, ...others]);
      const violations = checkGate(runs, options.failOn ?? []);
      const normalised = options.normalise === undefined ? undefined : normalise(runs, options.normalise);
      if (normalised?.rows.length === 0) throw new InputError(`none of these runs has a metric '${options.normalise}'`);
      const comparison = compareStoredRuns(session.workbench, runs);
      const differences = comparison.findings.filter(({ kind }) => kind === 'difference');
      await session.print({ ...comparison, normalised, violations }, () =>
        normalised
          ? describeNormalised(normalised)
          : blocks(
              describeComparison(comparison, runs, rowLimit(options)),
              section('Why', describeFindings(differences)),
            ),
      );
      for (const { message } of violations) tell('error', message);
      if (violations.length > 0) process.exitCode = EXIT.gateTripped;
    });
}
