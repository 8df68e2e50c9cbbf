import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findTemporal } from '../../src/worker/host/binary.ts';

/** A machine with no Temporal and no conda, and a download server whose first `cut` answers break off. */
async function machine({ cut = 0 } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'stepwell-binary-'));
  const bin = join(root, 'bin');
  mkdirSync(bin);
  for (const tool of ['tar', 'gzip', 'mkdir', 'cp']) {
    symlinkSync(execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim(), join(bin, tool));
  }
  const script = (path, body) => writeFileSync(join(root, path), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  script('temporal', 'echo mock');
  const archive = execFileSync('tar', ['-czf', '-', '-C', root, 'temporal']);
  const seen = { downloads: 0, lines: [] };
  const server = createServer((_, response) => {
    response.writeHead(200, { 'content-length': archive.length });
    if (++seen.downloads <= cut) response.write(archive.subarray(0, 20), () => response.destroy());
    else response.end(archive);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    rmSync(root, { recursive: true });
  });
  const env = { PATH: bin, HOME: root, STEPWELL_TEMPORAL_DOWNLOAD: `http://127.0.0.1:${server.address().port}/` };
  const find = (more = {}) => findTemporal({ env: { ...env, ...more }, onProgress: (line) => seen.lines.push(line) });
  return { root, script, seen, find };
}

test('the setting comes first, then PATH', async () => {
  const { root, script, find } = await machine();
  script('bin/temporal', '');
  expect(await find()).toBe(join(root, 'bin/temporal'));
  expect(await find({ STEPWELL_TEMPORAL_BIN: join(root, 'temporal') })).toBe(join(root, 'temporal'));
  await expect(find({ STEPWELL_TEMPORAL_BIN: root })).rejects.toThrow(/STEPWELL_TEMPORAL_BIN names .* not a program/);
});

test('commands at once download it once', async () => {
  const { seen, find } = await machine();
  const paths = await Promise.all([find(), find(), find()]);
  expect(new Set([...paths, await find()]).size).toBe(1);
  expect(execFileSync(paths[0], { encoding: 'utf8' })).toBe('mock\n');
  expect(seen.downloads).toBe(1);
});

test('when every source fails it says what to install, and the next try starts afresh', async () => {
  const { script, find } = await machine({ cut: 1 });
  script('bin/conda', 'echo "error: no network" >&2; exit 1');
  await expect(find()).rejects.toThrow(/From conda-forge: error: no network\n.*From 127.*\n.*brew install temporal/);
  expect(readFileSync(await find(), 'utf8')).toContain('echo mock');
});

test('conda-forge is preferred', async () => {
  const { root, script, seen, find } = await machine();
  script('bin/micromamba', `mkdir -p "$5/bin" && cp "${root}/temporal" "$5/bin"`);
  expect(await find()).toContain(join(root, '.cache/stepwell'));
  expect(seen).toEqual({ downloads: 0, lines: [expect.stringContaining('from conda-forge')] });
});
