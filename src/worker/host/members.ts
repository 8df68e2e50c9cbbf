import type { Socket } from 'node:net';
import type { Errand } from '../../temporal/errand.ts';
import {
  type CommandMessage,
  type Fingerprint,
  type HostMessage,
  receive,
  send,
} from '../../temporal/host-protocol.ts';

interface Handlers {
  /** Never rejects. */
  onErrand(errand: Errand): Promise<unknown>;
  /** The last command has left. `stillAlone` turns false once another has joined. */
  onLastLeft(stillAlone: () => boolean): void;
  /** The last command was killed. */
  onAbandoned(): void;
}

/** The commands that share a host. Each holds a socket, so one that is killed is noticed at once. */
export class Members {
  /** Each command's process id. */
  private readonly joined = new Map<Socket, number>();
  /** The last command to leave, which stays connected until the host ends or another joins. */
  private leaver?: Socket;
  private latest?: HostMessage;
  private closed = false;

  constructor(
    private readonly settings: Fingerprint,
    private readonly handlers: Handlers,
  ) {}

  get isEmpty(): boolean {
    return !this.joined.size && !this.leaver;
  }

  admit(socket: Socket): void {
    receive<CommandMessage>(socket, async (message) => {
      switch (message.type) {
        case 'join':
          return this.join(socket, message.pid, message.settings);
        case 'errand':
          await this.handlers.onErrand(message.errand);
          return send(socket, { type: 'tried', ticket: message.ticket });
        case 'leave':
          return this.leave(socket);
      }
    });
    socket.on('close', () => {
      const belonged = this.joined.delete(socket) || this.leaver === socket;
      if (belonged && !this.joined.size) this.handlers.onAbandoned();
    });
  }

  /** Tells every command, and any that joins before the next announcement. */
  announce(message: HostMessage): void {
    this.latest = message;
    for (const socket of this.joined.keys()) send(socket, message);
  }

  /** From now on, a command that comes waits for the next host. */
  close(): void {
    this.closed = true;
  }

  private join(socket: Socket, pid: number, settings: Fingerprint): void {
    const differing = Object.keys(settings).filter((name) => settings[name] !== this.settings[name]);
    if (this.closed || differing.length) {
      const refused = !this.closed && this.joined.size > 0;
      send(socket, refused ? { type: 'failed', message: this.conflict(differing) } : { type: 'later' });
      socket.end();
      return;
    }
    this.joined.set(socket, pid);
    this.leaver?.end();
    this.leaver = undefined;
    if (this.latest) send(socket, this.latest);
  }

  private leave(socket: Socket): void {
    this.joined.delete(socket);
    if (this.joined.size) {
      socket.end();
      return;
    }
    this.leaver = socket;
    this.handlers.onLastLeft(() => this.leaver === socket);
  }

  private conflict(differing: string[]): string {
    const hint = differing.includes('Models') ? ' To change only the model of one run, use --model.' : '';
    return (
      `Commands in one folder share a worker, and process ${[...this.joined.values()].join(', ')} is using one ` +
      `with other settings: ${differing.join(', ')}. Let it end or restart it, or set STEPWELL_HOME to keep apart.${hint}`
    );
  }
}
