export { ApiError, badInput, type ApiErrorCode } from './api-error.js';
export { batched } from './batched.js';
export { paceSchema } from './budget/paced-schema.js';
export { neverSettles } from './budget/reply-pacer.js';
export { replyText } from './budget/reply-text.js';
export { RequestBudget } from './budget/request-budget.js';
export { awaitCluster, currentWork, type RequestWork } from './budget/request-work.js';
export {
  CurrentCaller,
  identityOf,
  limitKeyOf,
  type Identity,
  RequestSignal,
  type Caller,
  type CallerContext,
} from './caller.js';
export {
  Access,
  accessDeclaredOn,
  accessOfField,
  AllFields,
  FilteredByScope,
  LocatedBy,
  readsLogsOf,
  WithheldIf,
  type AccessLevel,
  type ScopeFilter,
} from './declarations/access.js';
export {
  fileChange,
  InConfigFileField,
  refuseIfInConfigFile,
  type FileChange,
  type FileEntry,
} from './config-file.js';
export { auditDeclaredOn, Audited, NotSecret } from './declarations/audit.js';
export { ComputedAsReport, CostIgnoresFirst, CostWeight } from './declarations/cost.js';
export { sendErrorReply, setErrorForm } from './error-replies.js';
export { eventStream } from './event-stream.js';
export { Execution } from './execution.js';
export { InputErrors, InvalidValueError } from './input-errors.js';
export { createErrorFormatter } from './format-error.js';
export { isId, parseId } from './ids.js';
export { Label, selectorArgument, toLabelList } from './label.js';
export { operationLimitError } from './limits/check-operation.js';
export { parseQuery } from './limits/parse-query.js';
export { nameKey, nameProblem, normalizeName } from './names.js';
export { withNullableRoots } from './nullable-roots.js';
export { OptionalText } from './optional-text.js';
export {
  BULK_PAGE_SIZE,
  cutPage,
  decodeCursor,
  PageArgs,
  PageOf,
  pageOffset,
  pageSize,
  type Page,
} from './paging.js';
export { dateTime, DateTimeScalar, DurationScalar, JsonScalar } from './scalars.js';
export {
  ADMIN_RIGHTS,
  isLimited,
  isOperator,
  logScope,
  namespacesIn,
  operatorScope,
  seesCluster,
  seesNamespace,
  seesPlace,
  unionOf,
  type Place,
  type Rights,
  type Scope,
} from './scope.js';
export { DeletePayload, Payload, UserError, UserErrorCode } from './user-error.js';
