/** build.js fills in these four. */
declare const WASM_GZIP_BASE64: string;
declare const WORKER_SOURCE: string;
declare const EXAMPLES: Record<string, string>;
declare const STEPS_STYLE: string;

type Choice = "from" | "level" | "arith" | "algebra" | "to" | "registers" | "style" | "language" | "view" | "analysis" | "prove";
type Typed = "source" | "answer" | "wrt";

/** All that a link holds, and all that an answer depends on. It is never changed, only replaced. */
interface State extends Readonly<Record<Choice | Typed, string>> {
  /** The names that the user has made live, and dead. The others are as the program has them. */
  readonly live: string[];
  readonly dead: string[];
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
  isProved?: boolean;
  isMinimal?: boolean;
  operations?: number;
}

interface Results {
  code: Part;
  counts: [kind: string, before: number, after: number][];
  minimality: string | null;
  names: [name: string, isLive: boolean, byDefault: boolean][];
  notes: string[];
  warnings: Fault[];
  /** The outputs that the program can be written as. */
  outputs: string[];
  parts: Part[];
}

type Answer = Results | { faults: Fault[] };

/** An answer, marked by the input that it came from. */
interface Reply {
  state: State;
  answer: Answer;
}
