import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { FastifyBaseLogger, FastifyInstance, FastifyReply, FastifyTypeProvider } from 'fastify';
import type { FromSchema, JSONSchema } from 'json-schema-to-ts';
import type { Config } from '../config/config.ts';
import type { Client } from '../evals/connect.ts';
import type { Access } from './access.ts';

interface TypesFromSchemas extends FastifyTypeProvider {
  validator: this['schema'] extends JSONSchema ? FromSchema<this['schema']> : unknown;
  serializer: unknown;
}

/** Fastify, with each request typed by its route's schemas. */
export type App = FastifyInstance<Server, IncomingMessage, ServerResponse, FastifyBaseLogger, TypesFromSchemas>;

/** What routes work with. */
export interface Api {
  stepwell: Client;
  config: Config;
  access: Access;
  /** Stepwell's own version. */
  version: string;
  /** Aborts when the caller hangs up or the server begins to stop. */
  signalOf(reply: FastifyReply): AbortSignal;
}

/** Adds one resource's routes. */
export type Routes = (app: App, api: Api) => void;
