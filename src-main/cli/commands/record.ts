import { constants } from 'node:os';
import { basename, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { startRecording, type ProgramEnd } from '../../workbench/recording/record';
import { collect, nameOption, naming, tagOption, type NamingOptions } from '../options';
import { onInterrupt, type Session } from '../session';
import { tell } from '../terminal';
import { printImport } from './import';

interface Options extends NamingOptions {
  tool?: string;
  ncu?: boolean;
  ncuArg?: string[];
  out?: string;
  quiet?: boolean;
}

const CRASH_SIGNALS = ['SIGILL', 'SIGABRT', 'SIGBUS', 'SIGFPE', 'SIGKILL', 'SIGSEGV'] as const;

function defaultFolder(program: string): string {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, '');
  return `${basename(program)}-${time}-${process.pid}`;
}

/** ncu turns the signal that ended its program into an exit status of the same number. */
function describeEnd({ exitCode, signal }: ProgramEnd, { ncu }: Options): string {
  if (signal) return `was ended by ${signal}`;
  const alike = ncu && CRASH_SIGNALS.find((name) => constants.signals[name] === exitCode);
  return `exited with ${exitCode}${alike ? `, which is how ncu reports ${alike}` : ''}`;
}

export function defineRecord(command: Command, session: Session): void {
  command
    .description('run a program under an NVBit tool or Nsight Compute, save its output, and import it')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments, passed as they are')
    .addOption(new Option('--tool <library>', "an NVBit tool's .so file").conflicts('ncu'))
    .option('--ncu', 'profile with Nsight Compute')
    .addOption(
      new Option('--ncu-arg <argument>', 'one more argument for ncu; may be repeated')
        .argParser(collect)
        .implies({ ncu: true }),
    )
    .option('--out <folder>', "where the output is saved (default: a new folder here, with the program's name)")
    .option('--quiet', "do not show the program's output")
    .addOption(nameOption())
    .addOption(tagOption())
    .action(async (program: string[], options: Options) => {
      // A workspace that is refused is better found before the program has run for hours.
      session.workbench.dataVersion();
      const folder = resolve(options.out ?? defaultFolder(program[0]));
      const request = {
        command: program,
        tool: options.tool,
        ncu: options.ncu ? (options.ncuArg ?? []) : undefined,
        folder,
      };
      const recording = await startRecording(
        request,
        options.quiet ? undefined : (bytes) => process.stderr.write(bytes),
      );
      if (!recording.lineBuffered)
        tell('warning', 'there is no stdbuf, so a crash loses what the program has not flushed');
      const stopListening = onInterrupt((signal) => recording.signal(signal));
      const { exitCode, signal } = await recording.ended.finally(stopListening);
      if (signal || exitCode) tell('warning', `${program[0]} ${describeEnd({ exitCode, signal }, options)}`);
      tell('note', `the output is saved in ${folder}`);
      const result = await session.run({
        type: 'importRecording',
        folder,
        program: basename(program[0]),
        ...naming(options),
      });
      await printImport(session, result, { recording: { folder, exitCode, signal } });
    });
}
