const MB = 1024 * 1024;
const COMMAND_MB = 16;
const RUN_MB = 48;
/** What a Buffer costs besides its bytes. It matters when output comes a byte at a time. */
const CHUNK_OVERHEAD = 256;

/** A command whose output is being kept. `cause` completes "The host …". */
export interface Printer {
  cutOff(cause: string): void;
}

/** Bounds the output that one command, and all the commands of a run together, keep in memory. */
export class OutputBudget {
  readonly #held = new Map<Printer, number>();
  #total = 0;

  /** When the run is over budget, the largest output is cut off, so that normal replies survive. */
  charge(printer: Printer, chunk: Buffer): void {
    const cost = chunk.length + CHUNK_OVERHEAD;
    const held = (this.#held.get(printer) ?? 0) + cost;
    this.#held.set(printer, held);
    this.#total += cost;
    if (held > COMMAND_MB * MB) this.#cutOff(printer, `sent over ${COMMAND_MB} MB of output`);
    if (this.#total <= RUN_MB * MB) return;
    const [largest] = [...this.#held].reduce((most, each) => (each[1] > most[1] ? each : most));
    this.#cutOff(largest, `sent the most output, and all hosts together sent over ${RUN_MB} MB`);
  }

  release(printer: Printer): void {
    this.#total -= this.#held.get(printer) ?? 0;
    this.#held.delete(printer);
  }

  #cutOff(printer: Printer, cause: string): void {
    this.release(printer);
    printer.cutOff(cause);
  }
}
