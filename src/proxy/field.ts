import type { Located } from '../inventory/types.js';
import { WproxyError } from '../support/errors.js';

type Path = readonly (string | number)[];

/**
 * A value in an unvalidated document. A missing value reads as empty. A value of the wrong type is
 * refused, so that a malformed source never means "no proxy".
 */
export class Field {
  constructor(
    readonly value: unknown,
    private readonly locate: (path: Path) => string,
    private readonly path: Path = [],
  ) {}

  get where(): string {
    return this.locate(this.path);
  }

  get absent(): boolean {
    return this.value === undefined || this.value === null || this.value === '';
  }

  get(key: string): Field {
    const map = this.map();
    return this.child(key, Object.hasOwn(map, key) ? map[key] : undefined);
  }

  keys(): string[] {
    return Object.keys(this.map());
  }

  items(): Field[] {
    if (this.absent) return [];
    if (!Array.isArray(this.value)) throw this.wrongType('a list');
    return this.value.map((item, index) => this.child(index, item));
  }

  /** Trimmed, and empty when absent. */
  text(): Located<string> {
    const { value, where } = this.exactText();
    return { value: value.trim(), where };
  }

  exactText(): Located<string> {
    const value = this.value ?? '';
    if (typeof value !== 'string') throw this.wrongType('text');
    return { value, where: this.where };
  }

  /** One text, or a list of them. */
  texts(): Located<string>[] {
    return Array.isArray(this.value) ? this.items().map((item) => item.text()) : [this.text()];
  }

  private map(): Readonly<Record<string, unknown>> {
    if (this.absent) return {};
    if (typeof this.value !== 'object' || Array.isArray(this.value)) {
      throw this.wrongType('a map of keys and values');
    }
    return this.value as Record<string, unknown>;
  }

  private child(key: string | number, value: unknown): Field {
    return new Field(value, this.locate, [...this.path, key]);
  }

  private wrongType(expected: string): WproxyError {
    return new WproxyError(
      'source-invalid',
      `${this.where}: expected ${expected}`,
      'Correct the value, or check that the inventory names the right source.',
    );
  }
}
