kubernetesVersion: '1.33'
