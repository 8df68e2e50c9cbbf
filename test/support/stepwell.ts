import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, inject } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig } from '../../src/config/load.ts';
import { connect } from '../../src/evals/connect.ts';
import { createWorker } from '../../src/worker/worker.ts';
import { MockHttp } from './mock-http.ts';
import { MockModel } from './mock-model.ts';

export { never, Reply } from './mock-http.ts';

/**
 * A deployment on the suite's Temporal server: a folder, a store, a task queue, a worker, a client and two mocks.
 * The model `mock/main` is the default; any `mock/<id>` reaches the same mock.
 */
export class Deployment {
  model = new MockModel();
  http = new MockHttp();
  folder = '';
  config;
  client;
  worker;

  /**
   * `config` holds keys of stepwell.yaml, or is a function of the deployment that gives them. `env` is the whole
   * environment, `files` are written to the folder first, and `worker` holds options for the worker, or is false.
   */
  constructor(public options = {}) {}

  async start() {
    const { config = {}, env = {}, files = {}, worker = {} } = this.options;
    await Promise.all([this.model.start(), this.http.start()]);
    this.folder = mkdtempSync(join(tmpdir(), 'stepwell-test-'));
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    const given = typeof config === 'function' ? await config(this) : config;
    const settings = {
      ...given,
      Providers: { mock: { Kind: 'OpenAICompatible', BaseUrl: this.model.url }, ...given.Providers },
      Models: given.Models ?? { Default: ['mock/main'] },
      Temporal: { Address: inject('temporalAddress'), TaskQueue: `test-${randomUUID()}`, ...given.Temporal },
    };
    this.write('stepwell.yaml', stringify(settings));
    this.config = loadConfig({ cwd: this.folder, env });
    this.client = await connect({ config: this.config });
    if (worker) await this.startWorker();
    return this;
  }

  async startWorker(options = {}) {
    this.worker = await createWorker({ config: this.config, drainMs: 100, ...this.options.worker, ...options });
  }

  async stopWorker() {
    await this.worker?.stop();
    this.worker = undefined;
  }

  async stop() {
    await this.client?.close();
    await this.stopWorker();
    await Promise.all([this.model.stop(), this.http.stop()]);
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Writes a file in the deployment's folder, and gives its path. */
  write(name, content) {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Pushes workflows given as YAML, in which `$HTTP` stands for the mock server's URL, or as objects. */
  push(...workflows) {
    const textOf = (workflow) => (typeof workflow === 'string' ? workflow : stringify(workflow));
    const texts = workflows.map((workflow) => textOf(workflow).replaceAll('$HTTP', this.http.url));
    return this.client.workflows.push(...texts.map((text, i) => ({ file: `workflow-${i}.yaml`, text })));
  }

  /** Starts a run of a workflow and gives its handle. `callees` are pushed first; the rest are the start's options. */
  async begin(workflow, { callees = [], ...options } = {}) {
    if (callees.length) await this.push(...callees);
    const text = (typeof workflow === 'string' ? workflow : stringify(workflow)).replaceAll('$HTTP', this.http.url);
    return this.client.runs.start(await this.client.workflows.stage({ file: 'workflow.yaml', text }), options);
  }

  /** Runs a workflow until it ends or waits, and gives the run. */
  async run(workflow, options = {}) {
    return (await this.begin(workflow, options)).result();
  }

  /** The same for a file on disk, whose folder holds its callees and templates. */
  async runFile(path, options = {}) {
    return (await this.client.runs.start(await this.client.workflows.stage(path), options)).result();
  }

  /** Answers a run's wait, by default its only one, and gives the run when it next ends or waits. */
  async answer(run, value, wait?) {
    const handle = this.client.runs.get(run.id);
    await handle.answer(value, wait);
    return handle.result();
  }

  async decline(run, wait?) {
    const handle = this.client.runs.get(run.id);
    await handle.decline(wait);
    return handle.result();
  }

  /** A run's events, or those of some types. */
  async events(run, ...types) {
    const events = [];
    for await (const event of this.client.runs.get(run.id).events()) events.push(event);
    return events.filter((event) => !types.length || types.includes(event.type));
  }
}

/** A deployment for the tests of a file or a `describe`. The mocks are reset before each test. */
export function useStepwell(options = {}) {
  const deployment = new Deployment(options);
  beforeAll(() => deployment.start());
  beforeEach(() => {
    deployment.model.reset();
    deployment.http.reset();
  });
  afterAll(() => deployment.stop());
  return deployment;
}
