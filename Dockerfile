# The Astro image. It installs packages.txt and requirements.txt, then copies the project.
FROM astrocrpublic.azurecr.io/runtime:3.4-1

# The triggerer and the importer need Branchline without parsing dags/dag_factory.py first.
ENV PYTHONPATH=${PYTHONPATH:-/usr/local/airflow}:/usr/local/airflow/include
