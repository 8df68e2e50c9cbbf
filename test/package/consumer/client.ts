import { connect } from 'stepwell';

const [url] = process.argv.slice(2);
const stepwell = await connect(url ? { url } : {});
const area = await (await stepwell.runs.start('area', { input: { sides: [3, 4] } })).result();
const double = await (await stepwell.runs.start('Double', { input: { n: 21 } })).result();
// @ts-expect-error A status is one of a few words.
area.status satisfies number;
console.log(JSON.stringify([area, double].map((run) => run.error ?? run.output)));
await stepwell.close();
