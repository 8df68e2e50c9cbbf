// Runs the bundled example. With arguments, as in `npm start -- runs`, it runs that command instead.
import { fileURLToPath } from 'node:url';
import { loadConfig } from '../dist/config/load.js';

const example = (name) => fileURLToPath(new URL(`../examples/hello/${name}`, import.meta.url));

function hasModel() {
  try {
    return Boolean(loadConfig().models.Default);
  } catch {
    // The command meets the same mistake, and reports it.
    return true;
  }
}

if (process.argv.length === 2) {
  process.argv.push('run', example('hello.yaml'));
  if (!hasModel()) {
    console.error('No model is configured, so the example plays scripted replies. For a real model, set');
    console.error('STEPWELL_MODEL=openai/<model id> and OPENAI_API_KEY (or anthropic/, google/, ollama/).\n');
    process.argv.push('--config', example('stepwell.yaml'));
  }
}
await import('../dist/cli/main.js');
