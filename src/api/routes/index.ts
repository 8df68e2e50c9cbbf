import type { Routes } from '../app.ts';
import { codecRoutes } from './codec.ts';
import { consoleRoutes } from './console.ts';
import { datasetRoutes } from './datasets.ts';
import { deploymentRoutes } from './deployment.ts';
import { evaluatorRoutes } from './evaluators.ts';
import { eventRoutes } from './events.ts';
import { experimentRoutes } from './experiments.ts';
import { fileRoutes } from './files.ts';
import { manualRunRoutes } from './manual-runs.ts';
import { mcpRoutes } from './mcp.ts';
import { runRoutes } from './runs.ts';
import { sourceRoutes } from './sources.ts';
import { waitRoutes } from './waits.ts';
import { workflowRoutes } from './workflows.ts';

export const routes: Routes[] = [
  workflowRoutes,
  sourceRoutes,
  runRoutes,
  manualRunRoutes,
  eventRoutes,
  waitRoutes,
  fileRoutes,
  datasetRoutes,
  evaluatorRoutes,
  experimentRoutes,
  deploymentRoutes,
  codecRoutes,
  mcpRoutes,
  consoleRoutes,
];
