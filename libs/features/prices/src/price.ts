import { Field, Float, ID, ObjectType } from '@nestjs/graphql';
import { AllFields, DateTimeScalar, InConfigFileField, OptionalText } from '#platform/api';
import type { AmountName, Amounts } from './amounts.js';

const MEANINGS: Record<AmountName, string> = {
  nodeHour: 'The price of one node for an hour, which is split among its allocatable CPU, memory and GPUs.',
  coreHour: 'The price of one core allocated for an hour.',
  gibHour: 'The price of one GiB of memory allocated for an hour.',
  gpuHour: 'The price of one GPU allocated for an hour.',
  claimGibHour: 'The price of one GiB of PersistentVolumeClaim (PVC) size for an hour.',
  sentGib: 'The price of one GiB that pods send, to any destination.',
};

export const AmountField = (name: AmountName) =>
  Field(() => Float, { nullable: true, description: MEANINGS[name] });

@ObjectType({ isAbstract: true })
export abstract class AmountFields implements Amounts {
  @AmountField('nodeHour')
  nodeHour!: number | null;

  @AmountField('coreHour')
  coreHour!: number | null;

  @AmountField('gibHour')
  gibHour!: number | null;

  @AmountField('gpuHour')
  gpuHour!: number | null;

  @AmountField('claimGibHour')
  claimGibHour!: number | null;

  @AmountField('sentGib')
  sentGib!: number | null;
}

@ObjectType({
  description:
    'A stored price. A null amount is left to the prices of lower precedence. A price with no amounts only ends the one before it.',
})
@AllFields('fleet')
export class Price extends AmountFields {
  @Field(() => ID, { description: "The price's id, which is never reused." })
  id!: number;

  @Field(() => ID, { nullable: true, description: 'The cluster that it applies to. Null for all clusters.' })
  clusterId!: number | null;

  @OptionalText('A Kubernetes label selector for the nodes that it applies to. Null for all nodes.')
  nodeSelector!: string | null;

  @Field(() => DateTimeScalar, { description: 'The whole hour from which it applies.' })
  from!: Date;

  @Field(() => DateTimeScalar, {
    nullable: true,
    description: 'When the next price with the same cluster and selector replaces it. Null if none does.',
  })
  until!: Date | null;

  @InConfigFileField()
  inConfigFile!: boolean;
}
