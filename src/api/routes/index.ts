import type { Routes } from '../app.ts';
import { codecRoutes } from './codec.ts';
import { consoleRoutes } from './console.ts';
import { deploymentRoutes } from './deployment.ts';
import { eventRoutes } from './events.ts';
import { fileRoutes } from './files.ts';
import { mcpRoutes } from './mcp.ts';
import { runRoutes } from './runs.ts';
import { sourceRoutes } from './sources.ts';
import { waitRoutes } from './waits.ts';
import { workflowRoutes } from './workflows.ts';

export const routes: Routes[] = [
  workflowRoutes,
  sourceRoutes,
  runRoutes,
  eventRoutes,
  waitRoutes,
  fileRoutes,
  deploymentRoutes,
  codecRoutes,
  mcpRoutes,
  consoleRoutes,
];
