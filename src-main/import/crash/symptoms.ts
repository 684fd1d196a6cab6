/** Lines by which a program, its shell, a debugger or a batch system says that the run failed. */

export interface Symptom {
  /** How a sentence that starts "The run" goes on. */
  outcome: string;
  pattern: RegExp;
}

/**
 * Causes come before their effects: an assertion says more than the abort that follows it. Every alternative starts with
 * plain text and looks behind from there, which makes the search several times faster.
 */
// prettier-ignore
export const SYMPTOMS: Symptom[] = [
  { outcome: 'failed an assertion', pattern: /Assertion [`'‘].{0,400} failed|Assertion failed[:!]|ASSERT FAIL/ },
  { outcome: 'deadlocked', pattern: /ERROR \*\* deadlock detected/ },
  { outcome: 'corrupted its heap or stack', pattern: /double free (?:or corruption|detected)|(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): (?:invalid|corrupted|unaligned|memory corruption)|corrupted (?:size vs\. prev_size|double-linked list)|\*\*\* (?:stack smashing|buffer overflow|glibc) detected/ },
  { outcome: 'made an invalid memory access', pattern: /ERROR: (?:Address|Memory|UndefinedBehavior)Sanitizer|== (?:Invalid (?:read|write|free|__\w+__)|Stack overflow)/ },
  { outcome: 'threw an exception that nothing caught', pattern: /terminate called (?:after|without)|terminating (?:with|due to) uncaught|Traceback \(most recent call last\)/ },
  { outcome: 'met a CUDA error', pattern: /(?:CUDA|Cuda|cuda|HIP) (?:[Rr]untime |[Dd]river |API )?(?:[Ee]rror|ERROR|[Ff]ailure)(?: in | at |: (?!0\b|[Nn]o error|[Nn]one|cudaSuccess|CUDA_SUCCESS))|illegal (?:memory access|instruction) was encountered|unspecified launch failure|device-side assert triggered|GPUassert: (?!no error)|ERROR! assert(?:Cuda|Gpu)/ },
  { outcome: 'ended in a segmentation fault', pattern: /Segmentation fault|[Ss]ignal:? SIGSEGV|\(SIGSEGV\)/ },
  { outcome: 'was stopped by the batch system', pattern: /CANCELLED AT \d|oom[-_]kill event|PBS: job killed/ },
  { outcome: 'was ended by a signal', pattern: /[Ss]ignal:? SIG(?:ABRT|BUS|FPE|ILL|KILL|TERM|TRAP|XCPU)|terminated (?:by|with) signal (?:\d|SIG)|\(core dumped\)|(?:Aborted|Terminated|Bus error|Illegal instruction|Floating point exception|Killed)(?: {2}|\s*$)(?<![A-Za-z] {1,4}[A-Z][a-z ]{4,40})/ },
  { outcome: 'was stopped by an error of the tool', pattern: /==ERROR== (?<!\w ==ERROR== )|== Error: |GPGPU-Sim(?: PTX| uArch)?:? (?:\*\* )?ERROR/ },
  { outcome: 'ended with a failing exit status', pattern: /[Ee]xit(?<=^\W{0,4}.xit)(?:ed with)? (?:status|code):? [1-9]|Command exited with non-zero status|: Exited with exit code [1-9]/ },
];
