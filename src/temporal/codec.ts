import type { Payload, PayloadCodec, SerializationContext } from '@temporalio/common';
import { Refusal } from '../plan/refusal.ts';
import { inlineMarker, runIdOf } from '../plan/turn.ts';
import { type Store, writeRun } from '../store/store.ts';
import { expand, largestInline, Packer } from '../store/values.ts';

const plain = 'json/plain';
const stored = 'binary/stepwell-stored';

const text = (bytes: Uint8Array | null | undefined): string =>
  bytes ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : '';

/** The payload of packed text, whose parts the run has stored. */
export function storedPayload(runId: string, packed: string): Payload {
  return { metadata: { encoding: Buffer.from(stored), run: Buffer.from(runId) }, data: Buffer.from(packed) };
}

/** Keeps large payloads in the store, with the run that they belong to. History holds only their hashes. */
export class StoreCodec implements PayloadCodec {
  constructor(private readonly store: Store) {}

  async encode(payloads: Payload[], context?: SerializationContext): Promise<Payload[]> {
    const workflowId = context && 'workflowId' in context ? context.workflowId : undefined;
    const isLarge = ({ data, metadata }: Payload): boolean =>
      (data?.length ?? 0) > largestInline && text(metadata?.encoding) === plain && !metadata?.[inlineMarker];
    if (workflowId === undefined || !payloads.some(isLarge)) return payloads;

    const runId = runIdOf(workflowId);
    const packer = new Packer();
    const encoded = payloads.map((payload) =>
      isLarge(payload) ? storedPayload(runId, packer.pack(JSON.parse(text(payload.data)))) : payload,
    );
    try {
      await writeRun(this.store, runId, (tx) => packer.save(tx, runId));
      return encoded;
    } catch (error) {
      // With no run to own it, as for a start that has not been admitted yet, a payload stays as it is.
      if (error instanceof Refusal && error.code === 'not_found') return payloads;
      throw error;
    }
  }

  decode(payloads: Payload[]): Promise<Payload[]> {
    return Promise.all(
      payloads.map(async (payload) => {
        if (text(payload.metadata?.encoding) !== stored) return payload;
        const [whole = ''] = await expand(this.store.db, text(payload.metadata?.run), [text(payload.data)]);
        return { metadata: { encoding: Buffer.from(plain) }, data: Buffer.from(whole) };
      }),
    );
  }
}
