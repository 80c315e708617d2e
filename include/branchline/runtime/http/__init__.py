"""What an `http` task does when it runs. Parsing never imports requests or the hook."""
