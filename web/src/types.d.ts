/** build.js fills in these three. */
declare const WASM_GZIP_BASE64: string;
declare const WORKER_SOURCE: string;
declare const EXAMPLES: Record<string, string>;

type Choice = "from" | "level" | "arith" | "algebra" | "to" | "style" | "language" | "view";

/** All that a link holds, and all that an answer depends on. */
interface State extends Record<Choice | "source" | "answer", string> {
  /** The names that the user has made live, and dead. The others are as the program has them. */
  live: string[];
  dead: string[];
}

/** A range of bytes in UTF-8. */
type Span = [number, number];

interface Fault {
  message: string;
  help?: string | null;
  span?: Span | null;
}

/** Code, a picture, a page or a verdict; or why there is none. */
interface Part {
  text?: string;
  faults?: Fault[];
  isEquivalent?: boolean;
  operations?: number;
}

interface Results {
  code: Part;
  counts: [kind: string, before: number, after: number][];
  names: [name: string, isLive: boolean][];
  parts: Part[];
}

type Answer = Results | { faults: Fault[] };
