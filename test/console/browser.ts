import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { createServer } from '../../src/api/server.ts';
import { useStepwell } from '../support/stepwell.ts';

const candidates = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
const executablePath = process.env.STEPWELL_CHROMIUM ?? candidates.find((path) => existsSync(path));

/** In CI a missing browser is a failure. */
export const noBrowser = !executablePath && !process.env.CI;
export const apiKey = 'key-for-the-console';

/**
 * A deployment behind a server with an API key, and a fresh page for each test. A test fails if its page throws, breaks
 * the content security policy or asks any other server for anything.
 */
export function useConsole(options = {}) {
  const stepwell = useStepwell(options);
  const ui = { stepwell, url: '', page: undefined, app: undefined, listen, open, button, see };
  let browser = null;
  let mistakes = [];

  async function listen(port = 0) {
    ui.app = await createServer({ stepwell: stepwell.client, config: stepwell.config, apiKey });
    ui.url = await ui.app.listen({ host: '127.0.0.1', port });
  }

  async function open(place) {
    await ui.page.addInitScript((key) => sessionStorage.setItem('stepwell.key', key), apiKey);
    await ui.page.goto(`${ui.url}/#/${place}`);
    return ui.page;
  }

  function button(name, within = ui.page) {
    return within.getByRole('button', { name, exact: true });
  }

  function see(text, within = ui.page) {
    return within.getByText(text).filter({ visible: true }).first().waitFor();
  }

  beforeAll(async () => {
    await listen();
    browser = await chromium.launch({ executablePath });
  });
  beforeEach(async () => {
    mistakes = [];
    ui.page = await browser.newPage({ viewport: { width: 1360, height: 860 }, reducedMotion: 'reduce' });
    ui.page.on('pageerror', (error) => mistakes.push(error.message));
    ui.page.on('console', (line) => /Content Security Policy/.test(line.text()) && mistakes.push(line.text()));
    ui.page.on('request', (request) => request.url().includes(ui.url) || mistakes.push(request.url()));
  });
  afterEach(async () => {
    await ui.page.close();
    expect(mistakes).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await ui.app?.close();
  });
  return ui;
}
