import { argo } from './argo/argo';
import { flux } from './flux/flux';
import { helmfile } from './helmfile/helmfile';
import type { DeploymentTool } from './tool';

/** A new deployment tool is a folder beside `argo` and `flux`, and a row here. Nothing else imports those folders. */
export const DEPLOYMENT_TOOLS: readonly DeploymentTool[] = [argo, flux, helmfile];
