import type { FastifyReply, FastifyRequest } from 'fastify';
import type { WirePayload } from '../../client/stepwell.ts';
import { isLoopback } from '../access.ts';
import type { Routes } from '../app.ts';
import { HttpRefusal } from '../problems.ts';
import { listOf, mapOf, responds, text } from '../schemas/parts.ts';

const payload = { type: 'object', properties: { metadata: mapOf(text), data: text } } as const;
const body = { type: 'object', properties: { payloads: listOf(payload) }, required: ['payloads'] } as const;

/** Temporal's codec protocol, by which its UI and CLI show the large values that history holds only as hashes. */
export const codecRoutes: Routes = (app, { stepwell, access }) => {
  const actions: Record<string, (payloads: WirePayload[]) => Promise<WirePayload[]>> = {
    decode: (payloads) => stepwell.decode(payloads),
    // The UI sends what people type through here. Workers read plain payloads.
    encode: async (payloads) => payloads,
  };

  async function admitUi({ headers: { origin } }: FastifyRequest, reply: FastifyReply): Promise<void> {
    if (origin === undefined) return;
    if (!isSameServer(origin, (await stepwell.deployment()).temporal.uiUrl)) {
      throw new HttpRefusal(
        403,
        `Only the Temporal UI may call this from a page. If ${origin} is it, set Temporal.UiUrl.`,
      );
    }
    reply.headers({
      'access-control-allow-origin': origin,
      'access-control-allow-methods': 'POST',
      'access-control-allow-headers': 'authorization, content-type, x-namespace',
      vary: 'origin',
    });
  }

  async function admitCodecKey({ params }: FastifyRequest): Promise<void> {
    if (!access.isCodecKey((params as { key: string }).key)) throw new HttpRefusal(401, 'The codec key is wrong.');
  }

  for (const [name, action] of Object.entries(actions)) {
    for (const keyInPath of [false, true]) {
      const url = keyInPath ? `/codec/:key/${name}` : `/${name}`;
      app.options(
        url,
        { config: { keyless: true, crossOrigin: true }, onRequest: admitUi, schema: { hide: true } },
        (_, reply) => reply.code(204).send(),
      );
      app.post(
        url,
        {
          config: { keyless: keyInPath, crossOrigin: true },
          onRequest: keyInPath ? [admitUi, admitCodecKey] : [admitUi],
          schema: {
            hide: url !== '/decode',
            operationId: 'decodePayloads',
            summary: 'Turn payloads of a Temporal history back into their values',
            tags: ['deployment'],
            body,
            response: responds(200, 'The payloads.', body),
          },
        },
        async (request) => ({ payloads: await action(request.body.payloads) }),
      );
    }
  }
};

/** `localhost` and `127.0.0.1` are the same server. */
function isSameServer(origin: string, uiUrl: string | null): boolean {
  const [page, ui] = [URL.parse(origin), URL.parse(uiUrl ?? '')];
  if (!page || !ui) return false;
  return page.origin === ui.origin || (page.port === ui.port && isLoopback(page.hostname) && isLoopback(ui.hostname));
}
