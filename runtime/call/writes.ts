// What is known of the changes that a call set out to make. A failure's code, `retryable` and advice follow from it.
import { ToolFailure } from "../core/failure.js";

export type Fate = "not_sent" | "refused" | "in_doubt" | "applied";

// The advice comes first, as a long message is cut at its end.
const IN_DOUBT = "The write may have been applied: check before repeating it.";
const APPLIED = "The request was accepted, so do not repeat it, but then:";
const PARTLY_APPLIED = "Something has been written already, so do not repeat the whole call.";

/** One change, over all the tries that carry it. Only an answer to the same try lifts the doubt that sending brings. */
export class Write {
  #sent = 0;
  #refused = 0;
  #faulted = 0;
  #isAccepted = false;
  #lead = "";
  /** The counts as they stood when the last try left. */
  #refusedBefore = 0;
  #faultedBefore = 0;
  /** Its call failed and the caller went on, so the caller's success says nothing of it. */
  isPassedOver = false;

  get fate(): Fate {
    if (this.#isAccepted) return "applied";
    return this.#sent === 0 ? "not_sent" : this.#sent > this.#refused ? "in_doubt" : "refused";
  }

  sent(): void {
    this.#sent++;
    this.#refusedBefore = this.#refused;
    this.#faultedBefore = this.#faulted;
    this.#lead = "";
  }

  /** The last try turned out to have had no connection. `fetch` tells that only afterwards. */
  notSent(): void {
    this.#sent--;
  }

  accepted(): void {
    this.#isAccepted = true;
  }

  /** The last try changed nothing. This may correct `accepted`, when the body of a reply says so. */
  refused(): void {
    this.#refused++;
    this.unclear("An earlier try got no clear answer, and then:");
  }

  /** The last try changed nothing, whatever its status was taken to mean. */
  turnedAway(): void {
    this.#refused = this.#refusedBefore;
    this.#faulted = this.#faultedBefore;
    this.refused();
  }

  /** The server owned up to a fault of its own, which may have come before the change or after it. */
  faulted(): void {
    this.#faulted++;
  }

  /** The last try's answer says neither yes nor no. `lead` introduces whatever fails next. */
  unclear(lead: string): void {
    this.#isAccepted = false;
    this.#lead = ` ${lead}`;
  }

  /** The failure of a call that leaves this write in doubt. */
  doubt({ code, message, status }: ToolFailure): ToolFailure {
    const advised = `${IN_DOUBT}${this.#lead} ${message}`;
    const isServerFault = (status ?? 0) >= 500 && this.#faulted === this.#sent - this.#refused;
    return code === "cancelled" || isServerFault
      ? new ToolFailure(code, advised, { status })
      : new ToolFailure("outcome_unknown", advised);
  }
}

interface Entry {
  write: Write;
  isOwn: boolean;
  /** The failure in hand already says what became of it. */
  isTold: boolean;
}

/** Adds to a failure's message how far some work had come. */
export type Account = (message: string) => string;

/** More would crowd out the cause. The outermost are kept. */
const MOST_ACCOUNTS = 4;

/** The writes of one call, and of the calls that it makes. */
export class WriteRecord {
  readonly #caller: WriteRecord | undefined;
  #entries: Entry[] | undefined;
  #accounts: Set<Account> | undefined;

  constructor(caller?: WriteRecord) {
    this.#caller = caller;
  }

  begin(): Write {
    const write = new Write();
    for (let record: WriteRecord | undefined = this; record; record = record.#caller) {
      record.#entries ??= [];
      record.#entries.push({ write, isOwn: record === this, isTold: false });
    }
    return write;
  }

  /** Callers hold it too, as one that is stopped does not wait for this call's own failure. */
  keep(account: Account): void {
    this.#accounts ??= new Set();
    this.#accounts.add(account);
    this.#caller?.keep(account);
  }

  #drop(accounts: Account[]): void {
    for (const account of accounts) this.#accounts?.delete(account);
    if (this.#caller) this.#caller.#drop(accounts);
  }

  /** Whether any of its writes has this fate. */
  has(fate: Fate): boolean {
    return this.#entries?.some(({ write }) => write.fate === fate) ?? false;
  }

  /** A call that reports success has made its changes. */
  succeeded(): void {
    if (this.#accounts) this.#drop([...this.#accounts]);
    if (this.#entries)
      for (const { write } of this.#entries) if (write.fate === "in_doubt" && !write.isPassedOver) write.accepted();
  }

  /** The call failed, and its caller goes on. What is in doubt stays so. */
  passedOver(): void {
    if (this.#accounts) this.#drop([...this.#accounts]);
    for (const { write } of this.#entries ?? []) write.isPassedOver = true;
  }

  /** For a failure that speaks for the writes of `source` itself, such as that of a step. */
  toldBy(source: WriteRecord): void {
    const told = new Set(source.#entries?.map(({ write }) => write));
    for (const entry of this.#entries ?? []) entry.isTold ||= told.has(entry.write);
    for (const account of source.#accounts ?? []) this.#accounts?.delete(account);
  }

  /** The failure as a caller must see it. */
  explain(cause: ToolFailure): ToolFailure {
    const accounts = [...(this.#accounts ?? [])].slice(0, MOST_ACCOUNTS);
    const failure = accounts.reduceRight((told, account) => told.with({ message: account(told.message) }), cause);
    const open = this.#entries?.filter(({ write: { fate } }) => fate === "in_doubt" || fate === "applied") ?? [];
    if (open.length === 0) return failure.code === "timeout" ? failure.with({ retryable: true }) : failure;
    const untold = open.filter(({ isTold }) => !isTold);
    const doubted = untold.findLast(({ write }) => write.fate === "in_doubt");
    if (doubted) return doubted.write.doubt(failure);
    const last = this.#entries?.at(-1);
    const isAboutLast = last?.isOwn && untold.includes(last);
    const lead = untold.length === 0 ? "" : `${isAboutLast ? APPLIED : PARTLY_APPLIED} `;
    return failure.with({ message: lead + failure.message, retryable: false });
  }
}
