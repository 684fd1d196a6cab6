/** SASS mnemonics of sm_50 to sm_90 and beyond, in families that execute alike. */

export const OPCODE_CLASSES = [
  'FP32',
  'FP16',
  'FP64',
  'Integer',
  'Tensor',
  'Special function',
  'Move and predicate',
  'Uniform',
  'Global memory',
  'Shared memory',
  'Local and constant',
  'Control',
  'Synchronization',
] as const;

/** The coarse grouping that charts show. */
export type OpcodeClass = (typeof OPCODE_CLASSES)[number];

// prettier-ignore
const FAMILIES = {
  fp32: ['FP32', 'FADD FADD32I FMUL FMUL32I FFMA FFMA32I FSWZADD RRO FADD2 FMUL2 FFMA2'],
  fp32Compare: ['FP32', 'FMNMX FMNMX3 FSEL FSET FSETP FCMP'],
  fp16: ['FP16', 'HADD2 HADD2_32I HMUL2 HMUL2_32I HFMA2 HFMA2_32I HSET2 HSETP2 HMNMX2'],
  fp64: ['FP64', 'DADD DMUL DFMA DSETP DSET DMNMX'],
  integer: ['Integer', 'IADD IADD3 IADD32I IABS IMNMX ISETP ISET ICMP ISCADD ISCADD32I LEA LOP LOP3 LOP32I SHF SHL SHR BFE BFI BMSK SGXT VABSDIFF VABSDIFF4 VIADD VIADDMNMX VIMNMX VIMNMX3 VHMNMX VADD VMAD VMNMX VSET VSETP VSHL VSHR'],
  multiply: ['Integer', 'IMAD IMAD32I IMADSP IMUL IMUL32I XMAD IDP IDP4A'],
  bitCount: ['Integer', 'POPC FLO BREV'],
  special: ['Special function', 'MUFU FCHK'],
  convert: ['Special function', 'F2F F2I I2F I2I FRND'],
  pack: ['Move and predicate', 'F2FP I2FP I2IP F2IP'],
  move: ['Move and predicate', 'MOV MOV32I PRMT SEL PLOP3 PSETP PSET P2R R2P CSET CSETP CS2R VOTE VOTE_VTG LEPC RPCMOV'],
  readSpecial: ['Move and predicate', 'S2R S2UR B2R R2B GETLMEMBASE SETLMEMBASE SETCTAID QSPC'],
  shuffle: ['Move and predicate', 'SHFL MOVM MATCH REDUX CREDUX'],
  tensor: ['Tensor', 'HMMA IMMA BMMA DMMA QMMA OMMA'],
  warpgroupTensor: ['Tensor', 'HGMMA IGMMA QGMMA BGMMA'],
  warpgroupSync: ['Synchronization', 'WARPGROUP WARPGROUPSET'],
  uniform: ['Uniform', 'UMOV UIADD3 UIMAD ULEA ULOP ULOP3 ULOP32I UISETP UPLOP3 UPSETP USEL USHF USHL USHR USGXT UPRMT UBMSK UBREV UFLO UPOPC UCLEA UP2UR UR2UP UF2FP UIABS UIMNMX ULEPC VOTEU R2UR'],
  uniformConstant: ['Uniform', 'ULDC LDCU'],
  constantLoad: ['Local and constant', 'LDC'],
  globalLoad: ['Global memory', 'LDG'],
  globalStore: ['Global memory', 'STG'],
  genericLoad: ['Global memory', 'LD'],
  genericStore: ['Global memory', 'ST'],
  atomic: ['Global memory', 'ATOM ATOMG'],
  reduction: ['Global memory', 'RED REDG'],
  asyncCopy: ['Global memory', 'LDGSTS'],
  bulkCopy: ['Global memory', 'UTMALDG UTMASTG UTMAPF UTMAREDG UBLKCP UBLKPF UBLKRED'],
  texture: ['Global memory', 'TEX TEXS TLD TLDS TLD4 TLD4S TMML TXD TXQ SULD SUST SUATOM SURED SUQUERY'],
  localLoad: ['Local and constant', 'LDL'],
  localStore: ['Local and constant', 'STL'],
  sharedLoad: ['Shared memory', 'LDS LDSM'],
  sharedStore: ['Shared memory', 'STS STSM STAS'],
  sharedAtomic: ['Shared memory', 'ATOMS REDAS'],
  branch: ['Control', 'BRA BRX BRXU JMP JMX JMXU CALL CAL JCAL RET BRK CONT'],
  reconverge: ['Control', 'BSYNC SYNC WARPSYNC'],
  control: ['Control', 'NOP BSSY SSY PBK PCNT PRET PEXIT BREAK BMOV YIELD ELECT BPT PMTRIG KILL RTT ENDCOLLECTIVE USETMAXREG USETSHMSZ PREEXIT ACQBULK ERRBAR CGAERRBAR CCTL CCTLL CCTLT UCCTL UTMACCTL FENCE REPLAY_START REPLAY_END'],
  sleep: ['Control', 'NANOSLEEP'],
  exit: ['Control', 'EXIT'],
  barrier: ['Synchronization', 'BAR'],
  clusterBarrier: ['Synchronization', 'UCGABAR_ARV UCGABAR_WAIT'],
  mbarrier: ['Synchronization', 'SYNCS ARRIVES'],
  fence: ['Synchronization', 'MEMBAR'],
  commitCopies: ['Synchronization', 'LDGDEPBAR UTMACMDFLUSH'],
  waitCopies: ['Synchronization', 'DEPBAR'],
} satisfies Record<string, [OpcodeClass, string]>;

export type OpcodeFamily = keyof typeof FAMILIES;

const FAMILY_OF_MNEMONIC = new Map(
  Object.entries(FAMILIES).flatMap(([family, [, mnemonics]]) =>
    mnemonics.split(' ').map((name): [string, OpcodeFamily] => [name, family as OpcodeFamily]),
  ),
);

/** NVIDIA's naming is regular enough to place a mnemonic that the table lacks. The first match wins. */
const NEAREST_FAMILY: [RegExp, OpcodeFamily][] = [
  [/GMMA$/, 'warpgroupTensor'],
  [/MMA$/, 'tensor'],
  [/^U/, 'uniform'],
  [/^LD/, 'genericLoad'],
  [/^ST/, 'genericStore'],
  [/^ATOM/, 'atomic'],
  [/^[FI]2[FI]/, 'convert'],
  [/^F/, 'fp32'],
  [/^H/, 'fp16'],
  [/^D/, 'fp64'],
  [/MAD|MUL/, 'multiply'],
];

/** The part of an opcode before its modifiers: `LDG` of `LDG.E.64`. */
export function mnemonicOf(opcode: string): string {
  const dot = opcode.indexOf('.');
  return dot < 0 ? opcode : opcode.slice(0, dot);
}

export function isKnownOpcode(opcode: string): boolean {
  return FAMILY_OF_MNEMONIC.has(mnemonicOf(opcode));
}

/** The opcode's family or, for an unknown opcode, the nearest one. */
export function opcodeFamily(opcode: string): OpcodeFamily {
  const name = mnemonicOf(opcode);
  return FAMILY_OF_MNEMONIC.get(name) ?? NEAREST_FAMILY.find(([pattern]) => pattern.test(name))?.[1] ?? 'integer';
}

export function opcodeClass(opcode: string): OpcodeClass {
  return FAMILIES[opcodeFamily(opcode)][0];
}
