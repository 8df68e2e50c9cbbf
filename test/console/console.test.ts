import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { connect } from '../../src/evals/connect.ts';
import { never, Reply } from '../support/stepwell.ts';
import { apiKey, noBrowser, useConsole } from './browser.ts';
import { chat, expense, fetching, payment, receipt, wide } from './workflows.ts';

const markup = '<img src=x onerror="document.title=1"><b>bold</b>';

describe.skipIf(noBrowser)('the console', () => {
  const ui = useConsole({ config: { Temporal: { UiUrl: 'http://127.0.0.1:8233/' } } });
  const { stepwell, open, button, see } = ui;
  const status = (word) => see(word, ui.page.getByRole('status', { name: 'Status' }));
  const shownRun = () => stepwell.client.runs.get(ui.page.url().split('/').at(-1));

  test('asks for the API key, refuses a wrong one and forgets the right one', async () => {
    const { page } = ui;
    await stepwell.push(chat);
    await page.goto(ui.url);
    await page.getByLabel('API key').fill('wrong');
    await page.keyboard.press('Enter');
    await see('That is not the API key.');
    await page.getByLabel('API key').fill(apiKey);
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: 'Chat' }).waitFor();
    await page.reload();
    await button('Forget the key').click();
    await page.getByLabel('API key').waitFor();
    expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, location.href]))).not.toContain(
      apiKey,
    );
  });

  test('starts a run with a file, and reviews it beside the document', async () => {
    await stepwell.push(receipt);
    const page = await open('workflows/receipt');
    await page.getByLabel('scan').setInputFiles('examples/invoices/invoice.pdf');
    await button('Start run').click();
    await button('confirm, waiting').waitFor();
    const inked = await page.getByRole('img', { name: 'Page 1' }).evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.some((channel) => channel < 50);
    });
    expect(inked).toBe(true);
    const [download] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
    expect(readFileSync(await download.path())).toEqual(readFileSync('examples/invoices/invoice.pdf'));

    await page.getByLabel('total', { exact: true }).fill('-1');
    await button('Approve with 1 edit').click();
    await see('total must be >= 0');
    await page.getByLabel('total', { exact: true }).fill('84.5');
    await page.keyboard.press('Enter');
    await page.getByLabel('tax', { exact: true }).fill('7');
    await button('Approve with 2 edits').click();
    await button('receipt.xlsx').waitFor();
    expect((await shownRun().result()).output).toEqual({ shop: 'Corner Shop', total: 84.5, tax: 7 });
  });

  test('starts a manual pipeline for its own page alone', async () => {
    await stepwell.push(fetching);
    const start = (headers) =>
      fetch(`${ui.url}/v1/workflows/fetching/manual-runs`, {
        method: 'POST',
        headers: { authorization: `Bearer ${apiKey}`, ...headers },
      });
    expect((await start({})).status).toBe(403);
    expect((await start({ origin: stepwell.http.url })).status).toBe(403);
    expect(stepwell.http.requests).toEqual([]);
  });

  test('shows a document that is a web page as text, and lets it be declined', async () => {
    const run = await stepwell.run(receipt, { files: { scan: { filename: 'page.html', bytes: Buffer.from(markup) } } });
    const page = await open(`inbox/${run.id}/${run.waits[0].id}`);
    await see(markup, page.getByRole('region', { name: 'Document' }));
    const answers = [];
    page.on('request', (request) => request.method() === 'POST' && answers.push(request.postDataJSON()));
    await button('Decline').click();
    await button('Decline', page.getByRole('dialog')).click();
    await see('This wait is closed');
    await page.getByRole('link', { name: 'Open the run' }).click();
    await see('Failed at confirm');
    expect(await stepwell.events(run, 'wait.answered')).toMatchObject([{ outcome: 'declined' }]);
    expect(answers).toEqual([{ decline: true }]);
  });

  test('streams a reply as text, over a restart of the server, and opens the next turn', async () => {
    await stepwell.push(chat);
    const gates = [];
    const gate = () => new Promise((resolve) => gates.push(resolve));
    async function* pieces() {
      yield `One ${markup}`;
      await gate();
      yield ' two';
      await gate();
      yield ' three';
    }
    stepwell.model.replies({ pieces: pieces() }, 'Second answer');
    const page = await open('workflows/Chat');
    await page.getByLabel('Prompt').fill('<i>Hello</i>');
    await page.keyboard.press('Control+Enter');
    const log = page.getByRole('log');
    await see(`One ${markup}`, log);
    await button('Reply, running').waitFor();

    await ui.app.close();
    await ui.listen(Number(new URL(ui.url).port));
    gates[0]();
    await see(`One ${markup} two`, log);
    gates[1]();
    await status('completed');
    await page.getByLabel('Prompt').fill('And then?');
    await button('Send').click();
    await see('Second answer', log);
    await status('completed');
    await log.getByText('Working…').waitFor({ state: 'detached' });

    const said = await log.locator('.message').allInnerTexts();
    expect(said).toEqual(['<i>Hello</i>', `One ${markup} two three`, 'And then?', 'Second answer']);
    expect(await log.locator('img, b, i').count()).toBe(0);
    expect(await page.getByRole('meter', { name: 'Rounds' }).getAttribute('max')).toBe('4');
  });

  test('builds a form from a schema, and answers its question from the inbox by keyboard', async () => {
    await stepwell.push(expense);
    const page = await open('workflows/Expense');
    await page.getByLabel('Purpose').fill('a');
    await button('Add to Lines').click();
    await page.getByLabel('Amount').fill('19.5');
    await button('Start run').click();
    await page.getByLabel('Purpose').and(page.locator('[aria-invalid=true]')).fill('a taxi');
    await button('Start run').click();
    await status('waiting');
    const run = shownRun();
    expect((await run.read()).input).toEqual({ Purpose: 'a taxi', Currency: 'EUR', Lines: [{ Amount: 19.5 }] });

    await page.getByRole('link', { name: 'Inbox' }).press('Enter');
    await page.getByRole('link', { name: 'Pay for a taxi?' }).press('Enter');
    await page.getByRole('region', { name: 'Question at Decision' }).getByRole('radio', { name: 'Yes' }).focus();
    for (const key of ['ArrowRight', 'Tab', 'x', 'Tab', 'Enter']) await page.keyboard.press(key);
    await see('This wait is closed');
    expect((await run.result()).output).toEqual({ Approved: false, Note: 'x' });
  });

  test('cancels a run, reruns it from a step, and deletes that', async () => {
    const { http } = stepwell;
    http.on('/report', (_, count) => (count === 1 ? never() : { sent: true }));
    const { id } = await stepwell.begin(fetching);
    const page = await open(`runs/${id}`);
    await expect.poll(() => http.to('/report').length, { timeout: 30_000 }).toBe(1);
    expect(await page.getByRole('link', { name: 'Temporal UI' }).getAttribute('href')).toBe(
      `http://127.0.0.1:8233/namespaces/default/workflows/${id}`,
    );
    await button('Cancel').click();
    await button('Cancel run').click();
    await status('cancelled');

    await button('second, completed').click();
    await see(`${http.url}/second`, page.getByRole('region', { name: 'Details of second' }));
    await button('Rerun from here').click();
    await button('Start new run').click();
    await status('completed');
    expect(shownRun().id).not.toBe(id);
    expect(['/first', '/second', '/report'].map((path) => http.to(path).length)).toEqual([1, 2, 2]);

    const rerun = shownRun();
    await button('Delete').click();
    await button('Delete run').click();
    await see(id, page.getByRole('table'));
    await expect(rerun.read()).rejects.toMatchObject({ code: 'not_found' });
  });

  test('says what ran out, and grants more', async () => {
    const run = await stepwell.run(`${fetching}settings: { budget: { Calls: 2 }, onExhausted: Wait }`);
    await open(`runs/${run.id}`);
    await see('Calls ran out: 2 of 2 spent. A person was asked for more.');
    await button('Grant more').click();
    await status('completed');
    expect(stepwell.http.to('/report')).toHaveLength(1);
  });

  test('approves a call, and gives the result of one that was cut off', async () => {
    stepwell.http.on('/pay', ({ response }) => response.destroy());
    const page = await open(`runs/${(await stepwell.run(payment)).id}`);
    await see('A-17');
    await button('Approve').click();
    await page.getByRole('textbox', { name: 'receipt' }).fill('42');
    await page.getByRole('radio', { name: 'Yes' }).check();
    await button('Use this result').click();
    await status('completed');
    expect((await shownRun().read()).output).toEqual({ receipt: '42', paid: true });
    expect(stepwell.http.to('/pay')).toHaveLength(1);
  });

  test('keeps only the rows in view of a long timeline', async () => {
    const run = await stepwell.run(wide, { input: { items: Array.from({ length: 1000 }, (_, i) => i) } });
    const page = await open(`runs/${run.id}`);
    await button('each, completed').click();
    await page.getByRole('tree').press('End');
    await see('item 999', page.getByRole('region', { name: 'Details of copy' }));
    await see('[999]');
    expect(await page.getByRole('treeitem').count()).toBeLessThan(40);
  });

  test('marks a mistake in the editor, sets retries in place and pushes', async () => {
    await stepwell.push(fetching);
    const page = await open('edit/fetching');
    const source = page.getByRole('textbox', { name: 'Workflow source' });
    await source.press('Control+End');
    await page.keyboard.insertText("output: '{{ steps.frist.output }}'");
    await see('Did you mean first?');
    expect(await page.locator('.cm-line:has(.cm-lintRange-error)').innerText()).toContain('steps.frist');
    expect(await button('Push').isDisabled()).toBe(true);
    await source.press('Control+z');
    await see('No problems');

    await page.getByRole('tab', { name: 'Retries' }).click();
    await page.getByLabel('Workflow default').selectOption('Up to 2 tries');
    await page.getByLabel('second', { exact: true }).selectOption('Never retry');
    expect(await page.getByLabel('report', { exact: true }).count()).toBe(0);
    await button('Push').click();
    await page.getByRole('tab', { name: 'Versions' }).click();
    await see('latest');

    const pushed = await stepwell.client.workflows.get('fetching');
    expect(pushed.source).toBe(
      fetching
        .replaceAll('$HTTP', stepwell.http.url)
        .replace('\nsteps:', '\nsettings: { retry: { mode: automatic, maxAttempts: 2 } }\nsteps:')
        .replace('    dependsOn', '    retry: never\n    dependsOn'),
    );
    stepwell.http.on('/first', (_, count) => (count === 1 ? new Reply(503, {}, { 'retry-after': '0' }) : {}));
    expect((await (await stepwell.client.runs.start('fetching')).result()).status).toBe('completed');
  });

  test('runs an experiment, and shows two side by side', async () => {
    const { client, model } = stepwell;
    await stepwell.push(chat);
    for (const word of ['red', 'blue']) {
      stepwell.write(`dataset/examples/${word}/input.json`, JSON.stringify({ Prompt: word }));
      stepwell.write(`dataset/examples/${word}/expected.json`, JSON.stringify({ Content: word }));
    }
    await client.datasets.push('Chat', `${stepwell.folder}/dataset`);
    model.replies(({ last }) => last);
    await (await client.experiments.start('Chat')).result();

    model.replies('red');
    const page = await open('experiments?workflow=Chat');
    await button('New experiment').click();
    await button('Start experiment').click();
    await see('1 of 2 failed');
    await page.getByText('blue', { exact: true }).click();
    await see(/Content.*blue/);

    await page.getByRole('link', { name: 'Experiments' }).first().click();
    const columns = page.getByRole('region', { name: 'Score' }).locator('a > span');
    await columns.nth(1).waitFor();
    expect(await columns.evaluateAll((all) => all.map(({ style }) => style.height))).toEqual(['100%', '50%']);
    for (const box of await page.getByRole('checkbox').all()) await box.check();
    await button('Compare').click();
    await see('1 regression');
    expect(await page.getByRole('row', { name: /^blue/ }).innerText()).toMatch(/regressed\s+1\.00\s+0\.00/);
  });

  test('resumes an interrupted experiment, and cancels it', async () => {
    const { client, config, folder, model } = stepwell;
    await stepwell.push(chat);
    for (const word of ['one', 'two']) stepwell.write(`slow/examples/${word}/input.json`, `{"Prompt":"${word}"}`);
    const held = [];
    model.replies(() => new Promise((resolve) => held.push(resolve)));
    const leaver = await connect({ config });
    const { id } = await leaver.experiments.start('Chat', { dataset: `${folder}/slow`, concurrency: 1 });
    await expect.poll(() => held.length, { timeout: 30_000 }).toBe(1);
    await leaver.close();
    held[0]('first');

    await open(`experiments/${id}`);
    await button('Resume').click();
    await button('Resume experiment').click();
    await see('1 of 2 done');
    await expect.poll(() => held.length, { timeout: 30_000 }).toBe(2);
    await button('Cancel').click();
    await button('Cancel experiment').click();
    await see(/^cancelled$/);
    expect((await client.runs.get(`run_${id}_2`).result()).status).toBe('cancelled');
  });
});
