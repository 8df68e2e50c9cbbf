import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { Routes } from '../app.ts';

const root = fileURLToPath(new URL('../../../dist/console', import.meta.url));

/** No script but the console's own, and no request to anywhere else. Editors add style elements; documents are shown from blobs. */
const policy = [
  "default-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' blob: data:",
  'frame-src blob:',
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

/**
 * The console's files hold no data, and a browser cannot add a header to a link. So they are served without the API key;
 * the page then comes with the status 401, and asks for the key itself.
 */
export const consoleRoutes: Routes = (app, { access }) => {
  if (!existsSync(root)) return;
  app.register(fastifyStatic, { root, serve: false, dotfiles: 'ignore' });
  const schema = { hide: true };
  app.get('/v1/*', { schema }, (_, reply) => reply.callNotFound());
  app.get('/*', { config: { keyless: true }, schema }, async (request, reply) => {
    const { '*': path } = request.params as { '*': string };
    reply.header('content-security-policy', policy);
    if (path && !request.headers.accept?.includes('text/html')) {
      reply.removeHeader('cache-control');
      // The names under assets/ hold a hash of their content.
      return reply.sendFile(path, path.startsWith('assets/') ? { immutable: true, maxAge: '365d' } : {});
    }
    if (!access.hasKey(request)) reply.code(401).header('www-authenticate', 'Bearer');
    return reply.type('text/html; charset=utf-8').send(await readFile(join(root, 'index.html')));
  });
};
