import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { messageOf } from '../../plan/failure.ts';

export interface Tethered {
  /** Never rejects. `output` is the end of what the program printed. */
  exited: Promise<{ ok: boolean; output: string }>;
  kill(): Promise<void>;
}

const keptOutput = 4000;

/** Becomes the program, beside a watcher that kills their process group when standard input closes. */
const tether = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';

/** Starts a program that cannot outlive this process, even if this process is killed. */
export function spawnTethered(program: string, args: string[], env: NodeJS.ProcessEnv): Tethered {
  // On Windows, Node already puts its children in a job that ends with it.
  const windows = process.platform === 'win32';
  const child: ChildProcessWithoutNullStreams = windows
    ? spawn(program, args, { env, windowsHide: true })
    : spawn('/bin/sh', ['-c', tether, 'stepwell', program, ...args], { env, detached: true });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-keptOutput);
    });
  }
  const exited: Tethered['exited'] = new Promise((resolve) => {
    child.on('error', (error) => resolve({ ok: false, output: messageOf(error) }));
    child.on('close', (code) => resolve({ ok: code === 0, output }));
  });
  return {
    exited,
    async kill(): Promise<void> {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

/** The line of a failed program's output that most likely says why. */
export function reasonIn(output: string): string {
  const lines = output.split('\n').filter((line) => line.trim());
  return (lines.findLast((line) => /^(error|critical)/i.test(line)) ?? lines.at(-1) ?? 'it printed nothing').trim();
}
