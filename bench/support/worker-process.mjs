import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const main = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Runs `stepwell worker` in a folder until the services end. `peakMb` needs Linux. */
export async function startWorker(services, cwd, ...flags) {
  const args = [main, 'worker', '--port', 0, ...flags];
  const child = spawn(process.execPath, args, { cwd, env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
  services.atEnd(() => child.kill('SIGKILL'));
  const lines = createInterface({ input: child.stderr });
  await new Promise((resolve, reject) => {
    lines.on('line', (line) =>
      /"worker.started"/.test(line) ? resolve() : /"info"/.test(line) || console.error(line),
    );
    child.on('exit', () => reject(new Error('A worker ended as it started.')));
  });
  return { peakMb: () => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1] / 1024 };
}
