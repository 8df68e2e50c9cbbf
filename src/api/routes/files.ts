import { Refusal } from '../../plan/refusal.ts';
import type { Routes } from '../app.ts';
import { binary, exactly, named, responds, text } from '../schemas/parts.ts';
import { readForm } from '../uploads.ts';

const tags = ['files'];

export const fileRoutes: Routes = (app, { stepwell }) => {
  app.post(
    '/v1/files',
    {
      validatorCompiler: () => () => true,
      schema: {
        operationId: 'uploadFile',
        summary: 'Keep a file for a day, for inputs that name it as { "$fileId": id }',
        tags,
        consumes: ['multipart/form-data'],
        body: exactly({ file: binary }, ['file']),
        response: responds(201, 'The file.', named('File')),
      },
    },
    async (request, reply) => {
      const { files, texts } = await readForm(request);
      const [file, ...others] = [...files.values()].flat();
      if (!file || others.length || texts.size) throw new Refusal('invalid_input', 'Send one file, and no other part.');
      return reply.code(201).send(await stepwell.files.upload(file));
    },
  );

  app.get(
    '/v1/runs/:id/files/:file',
    {
      schema: {
        operationId: 'downloadFile',
        summary: 'Download a file that a run was given or wrote',
        tags,
        params: exactly({ id: text, file: { ...text, description: "Its id, or an upload's `$file` path." } }, [
          'id',
          'file',
        ]),
        response: {
          ...responds(200, ''),
          200: {
            description:
              'The bytes, as an attachment. The header Stepwell-File holds its File, as percent-encoded JSON.',
            content: { '*/*': { schema: binary } },
          },
        },
      },
    },
    async ({ params }, reply) => {
      const { bytes, ...info } = await stepwell.runs.get(params.id).file(params.file);
      return reply
        .type(/^[\w.+-]+\/[\w.+-]+$/.test(info.mimeType) ? info.mimeType : 'application/octet-stream')
        .header('content-disposition', `attachment; filename*=UTF-8''${percentEncoded(info.filename)}`)
        .header('stepwell-file', percentEncoded(JSON.stringify(info)))
        .send(bytes);
    },
  );
};

function percentEncoded(value: string): string {
  return value.replace(/[^\w.-]+/g, (found) => Buffer.from(found).toString('hex').toUpperCase().replace(/../g, '%$&'));
}
