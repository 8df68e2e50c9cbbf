// Puts what `init` copies into dist/: the templates, and the JSON Schemas that give completion in editors.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { configSchema } from '../dist/config/schema.js';
import { configSchemas, evaluatorsSchema } from '../dist/evals/evaluators/schema.js';
import { conversationFileSchema } from '../dist/language/conversation/file-schema.js';
import { pipelineFileSchema } from '../dist/language/pipeline/file-schema.js';

// The checker reads an evaluator's config once it knows the type. An editor needs both in one schema.
const evaluators = structuredClone({
  $schema: configSchema.$schema,
  title: 'Stepwell evaluators',
  ...evaluatorsSchema,
});
evaluators.properties.evaluators.items.allOf = Object.entries(configSchemas).map(([type, config]) => ({
  if: { properties: { type: { const: type } } },
  // biome-ignore lint/suspicious/noThenProperty: JSON Schema names the keyword
  then: { properties: { config: { ...config, type: ['object', 'null'] } } },
}));

const folder = new URL('../dist/schemas/', import.meta.url);
const schemas = {
  conversation: conversationFileSchema(),
  pipeline: pipelineFileSchema(),
  stepwell: configSchema,
  evaluators,
};

mkdirSync(folder, { recursive: true });
for (const [name, schema] of Object.entries(schemas)) {
  writeFileSync(new URL(`${name}.json`, folder), `${JSON.stringify(schema, null, 2)}\n`);
}
cpSync(new URL('../templates', import.meta.url), new URL('../dist/templates', import.meta.url), { recursive: true });
