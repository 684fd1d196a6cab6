import type { Comparison } from '../compare/comparison';
import { errorTable, pairWithMeasured } from '../compare/correlation';
import { explainDifferences } from '../compare/explain';
import { configurationDifferences } from '../compare/values';
import { findFindings, withWantedDetails } from '../findings';
import type { Finding } from '../findings/finding';
import type { KernelDetails } from '../kernel';
import type { Alignment } from './alignment';

/** What is said about a selection as a whole, whichever kernel is in focus. */
export interface Analysis extends Pick<Comparison, 'explanations' | 'configuration' | 'accuracy'> {
  findings: Finding[];
}

export function analyse(
  { runs: bare, groups }: Alignment,
  loadDetails: (runId: number, kernelIndex: number) => KernelDetails | undefined,
): Analysis {
  const runs = withWantedDetails(bare, groups, loadDetails);
  return {
    findings: findFindings(runs, groups),
    explanations: explainDifferences(runs, groups),
    configuration: configurationDifferences(runs),
    accuracy: pairWithMeasured(runs, groups).map((pairing) => ({
      simulatedId: runs[pairing.simulated].id,
      measuredId: runs[pairing.measured].id,
      errors: errorTable(runs, groups, pairing),
    })),
  };
}
