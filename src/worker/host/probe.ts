import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, type NetConnectOpts } from 'node:net';
import { socketPath } from '../../temporal/host-protocol.ts';

export function accepts(address: NetConnectOpts): Promise<boolean> {
  const socket = connect(address);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Whether some command keeps a host going for the state folder. Asking neither starts nor joins one. */
export async function isHosted(home: string): Promise<boolean> {
  return existsSync(home) && accepts({ path: socketPath(home) });
}
