/** Something that the numbers say, with the evidence for it. */
export interface Finding {
  /** Stable, in kebab case, for scripts. */
  rule: string;
  /** A `problem` can be mended, a `limit` is the resource that bounds the work, a `difference` compares two runs. */
  kind: 'problem' | 'limit' | 'difference';
  title: string;
  /** Whole sentences, with the numbers that the rule saw. */
  evidence: string;
  advice?: string;
  runId: number;
  /** The kernel or layer, shortened. */
  subject?: string;
  kernelIndex?: number;
  layerIndex?: number;
  pc?: number;
  /** The view of the window that shows the evidence. */
  view: 'overview' | 'instructions' | 'memory' | 'timing' | 'energy';
}
