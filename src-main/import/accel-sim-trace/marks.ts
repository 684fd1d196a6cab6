/** What gives a kernel list or a trace away. Recognising one loads no parser. */

export const COPY = /^MemcpyHtoD\s*,\s*(0x[0-9a-f]+)\s*,\s*(\d+)/i;
const KERNEL = /^[^\s#,]+\.trace[gz]?(\.(xz|gz|zst))?$/i;
const COMMAND = /^(Memcpy|Memset|cuda|nccl)\w*\s*,/i;

export function isTraceHeader(text: string): boolean {
  // GPGPU-Sim's log quotes these lines too, but never first.
  return /^\s*-[a-z_ ]+ = /i.test(text) && /^-kernel name\s*=/im.test(text) && /^-(grid|block) dim\s*=/im.test(text);
}

export function isKernelList(headText: string): boolean {
  const lines = headText
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
  const commands = lines.filter((line) => KERNEL.test(line) || COMMAND.test(line));
  return commands.length > lines.length / 2 && commands.some((line) => KERNEL.test(line) || COPY.test(line));
}
