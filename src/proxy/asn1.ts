// The two structures around certificates that node:crypto does not open.
import type { BaseBlock } from 'asn1js';

const SIGNED_DATA = '1.2.840.113549.1.7.2';
const SERVER_AUTHENTICATION = '1.3.6.1.5.5.7.3.1';
const ANY_PURPOSE = '2.5.29.37.0';
const CONTEXT_SPECIFIC = 3;

interface Value {
  /** Whether its tag is `[0]`. */
  readonly isFirstOption: boolean;
  readonly bytes: Buffer;
  readonly oid: string | null;
  readonly children: readonly Value[];
}

/** The certificates of a PKCS #7 bundle (RFC 2315), or null if the bytes are not a whole one. */
export async function certificatesInPkcs7(bytes: Buffer): Promise<Buffer[] | null> {
  const [type, content] = (await decode(bytes))?.children ?? [];
  if (type?.oid !== SIGNED_DATA) return null;
  const certificates = content?.children[0]?.children.find((field) => field.isFirstOption);
  return certificates?.children.map((certificate) => certificate.bytes) ?? [];
}

/**
 * Whether the settings after an OpenSSL TRUSTED CERTIFICATE trust it for TLS servers. Null if they
 * are damaged.
 */
export async function trustsServers(settings: Buffer): Promise<boolean | null> {
  const fields = (await decode(settings))?.children;
  if (fields === undefined) return null;
  const lists = fields.filter(({ children }) => children.some(({ oid }) => oid !== null));
  const namesServers = ({ children }: Value): boolean =>
    children.some(({ oid }) => oid === SERVER_AUTHENTICATION || oid === ANY_PURPOSE);
  // The list tagged [0] has the purposes that are rejected, and the other those that are trusted.
  return lists.every((list) => namesServers(list) !== list.isFirstOption);
}

async function decode(bytes: Buffer): Promise<Value | null> {
  const { fromBER, Constructed, ObjectIdentifier } = await import('asn1js');
  const toValue = (block: BaseBlock): Value => ({
    isFirstOption: block.idBlock.tagClass === CONTEXT_SPECIFIC && block.idBlock.tagNumber === 0,
    bytes: Buffer.from(block.valueBeforeDecodeView),
    oid: block instanceof ObjectIdentifier ? block.getValue() : null,
    children: block instanceof Constructed ? block.valueBlock.value.map(toValue) : [],
  });
  try {
    const { offset, result } = fromBER(new Uint8Array(bytes), { maxNodes: 100_000 });
    const isWhole = offset > 0 && bytes.toString('latin1', offset).trim() === '';
    return isWhole ? toValue(result) : null;
  } catch {
    // The library throws on some damaged strings and times.
    return null;
  }
}
