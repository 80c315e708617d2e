"""What an `http` task does when it runs. Only running tasks import the modules that need requests."""
