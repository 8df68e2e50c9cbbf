import {
  BinaryPayloadConverter,
  CompositePayloadConverter,
  JsonPayloadConverter,
  type Payload,
  type PayloadConverter,
  UndefinedPayloadConverter,
} from '@temporalio/common';

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const encoding = encoder.encode('json/plain');

/** The SDK's own format. Its converter does UTF-8 in JavaScript, which costs more than the JSON. */
class NativeJson extends JsonPayloadConverter {
  override toPayload(value: unknown): Payload {
    return { metadata: { encoding }, data: encoder.encode(JSON.stringify(value)) };
  }

  override fromPayload<T>({ data }: Payload): T {
    return JSON.parse(decoder.decode(data ?? undefined)) as T;
  }
}

/** For the worker and the interpreter alike. */
export const payloadConverter: PayloadConverter = new CompositePayloadConverter(
  new UndefinedPayloadConverter(),
  new BinaryPayloadConverter(),
  new NativeJson(),
);
