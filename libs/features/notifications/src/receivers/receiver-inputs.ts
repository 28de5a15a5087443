import { Field, InputType } from '@nestjs/graphql';
import { NotSecret, OptionalText } from '#platform/api';
import { AlertFilterInput } from '../alert-filter.js';
import { Severity } from '../alert-notification.js';
import { ReceiverKind } from './receiver-kind.js';

const NAME = "The receiver's name, which is unique, ignoring case.";
const KIND = 'The format of its messages.';
const ADDRESS =
  'An http or https URL, which is kept secret. A user:password@ in it is sent as basic authentication. For Alertmanager, the base URL is enough.';

@InputType({ isAbstract: true })
abstract class ReceiverOptions {
  @OptionalText('A bearer token, which is kept secret.')
  token?: string | null;

  @OptionalText("A CA certificate, as PEM or base64-encoded PEM. Without one, the system's CAs are trusted.")
  certificateAuthority?: string | null;

  @Field(() => Boolean, {
    nullable: true,
    description:
      'Whether alerts are sent to it. Defaults to true. Setting it to false also discards unsent notifications.',
  })
  enabled?: boolean | null;

  @Field(() => Severity, {
    nullable: true,
    description: 'Less severe alerts are not sent to it. Defaults to INFO, which sends all alerts.',
  })
  minimumSeverity?: Severity | null;

  @OptionalText(
    'A Kubernetes label selector for clusters, such as env=prod. Without one, it gets the alerts of all clusters.',
  )
  @NotSecret()
  clusterSelector?: string | null;

  @Field(() => AlertFilterInput, {
    nullable: true,
    description:
      "Only the alerts that match are sent to it. A label selector sees the rule's labels too. An update replaces the whole filter.",
  })
  filter?: AlertFilterInput | null;
}

@InputType({ description: 'A new receiver.' })
export class ReceiverCreateInput extends ReceiverOptions {
  @Field({ description: NAME })
  @NotSecret()
  name!: string;

  @Field(() => ReceiverKind, { description: KIND })
  kind!: ReceiverKind;

  @Field({ description: ADDRESS })
  url!: string;
}

@InputType({
  description:
    'Changes to a receiver. An omitted field is left unchanged, and null or blank text clears a field.',
})
export class ReceiverUpdateInput extends ReceiverOptions {
  @OptionalText(NAME)
  @NotSecret()
  name?: string | null;

  @Field(() => ReceiverKind, { nullable: true, description: `${KIND} To change it, give url again.` })
  kind?: ReceiverKind | null;

  @OptionalText(`${ADDRESS} With a new origin, a stored token must be given again or cleared.`)
  url?: string | null;
}
