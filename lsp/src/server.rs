//! Each method of the protocol, handed to the feature that answers it.
//!
//! Invariant: no handler waits for an answer from the editor, since the next message waits for it.

use serde_json::{Value, json};
use synsema_compiler::manifest::Manifest;
use tokio::sync::{Mutex, MutexGuard};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use crate::document::Document;
use crate::features;
use crate::features::diagnostics::Published;
use crate::framing;
use crate::workspace::Workspace;

pub(crate) struct Server {
    client: Client,
    workspace: Mutex<Workspace>,
    published: Mutex<Published>,
}

impl Server {
    pub(crate) fn service() -> (LspService<Self>, ClientSocket) {
        let new =
            |client| Self { client, workspace: Mutex::default(), published: Mutex::default() };
        LspService::build(new)
            .custom_method("synsema/manifest", Self::manifest)
            .custom_method(framing::UNREADABLE, Self::unreadable)
            .finish()
    }

    async fn manifest(&self, params: TextDocumentIdentifier) -> Result<Manifest> {
        features::manifest::manifest(&*self.workspace().await, &params.uri)
    }

    async fn unreadable(&self, error: Error) -> Result<()> {
        Err(error)
    }

    async fn workspace(&self) -> MutexGuard<'_, Workspace> {
        self.workspace.lock().await
    }

    /// Brings what the editor shows up to date.
    async fn refresh(&self, edited: Option<&Url>) {
        let workspace = self.workspace().await;
        let news = self.published.lock().await.update(&workspace, edited);
        workspace.parsed.sweep();
        // An editor asks again by itself only about the document that is being typed in.
        if edited.is_none() || news.len() > 1 {
            self.ask_to_redraw(&workspace);
        }
        for PublishDiagnosticsParams { uri, diagnostics, version } in news {
            self.client.publish_diagnostics(uri, diagnostics, version).await;
        }
    }

    fn ask_to_redraw(&self, workspace: &Workspace) {
        let Some(abilities) = &workspace.client.workspace else { return };
        if abilities.code_lens.as_ref().is_some_and(|it| it.refresh_support == Some(true)) {
            let client = self.client.clone();
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
        if abilities.inlay_hint.as_ref().is_some_and(|it| it.refresh_support == Some(true)) {
            let client = self.client.clone();
            tokio::spawn(async move { client.inlay_hint_refresh().await });
        }
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let mut workspace = self.workspace().await;
        *workspace = Workspace::new(params);
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(InitializeResult {
            capabilities: features::capabilities(&workspace),
            server_info: Some(ServerInfo { name: "synsema".to_owned(), version }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let workspace = self.workspace().await;
        let watching =
            workspace.client.workspace.as_ref().and_then(|it| it.did_change_watched_files);
        if watching.is_some_and(|it| it.dynamic_registration == Some(true)) {
            let watchers = ["**/*.syn", "**/synsema.json", "**/policy.toml", "**/.approval/*"]
                .map(|it| json!({"globPattern": it}));
            let registration = Registration {
                id: "sources".to_owned(),
                method: "workspace/didChangeWatchedFiles".to_owned(),
                register_options: Some(json!({"watchers": watchers})),
            };
            let client = self.client.clone();
            tokio::spawn(async move { client.register_capability(vec![registration]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        Ok(features::formatting::edits(&*self.workspace().await, &params.text_document.uri))
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let uri = params.text_document.uri.clone();
        self.workspace()
            .await
            .documents_like(&uri)
            .insert(uri.clone(), Document::new(params.text_document));
        self.published.lock().await.forget_policies();
        self.refresh(Some(&uri)).await;
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let encoding = self.workspace().await.encoding;
        if let Some(document) = self.workspace().await.documents_like(&uri).get_mut(&uri) {
            document.edit(version, params.content_changes, encoding);
        }
        self.refresh(Some(&uri)).await;
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let lens = features::approval::lens(&*self.workspace().await, &params.text_document.uri);
        Ok(Some(Vec::from_iter(lens)))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.client.show_message(MessageType::INFO, features::approval::details(params)?).await;
        Ok(None)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        Ok(features::hover::hover(&*self.workspace().await, &params))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        Ok(features::inlay_hints::inlay_hints(&*self.workspace().await, &params))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        Ok(features::code_actions::code_actions(&*self.workspace().await, &params))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        Ok(features::completion::completion(&*self.workspace().await, &params))
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        Ok(features::signature_help::signature_help(&*self.workspace().await, &params))
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.refresh(None).await;
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.workspace().await.documents_like(&uri).remove(&uri);
        self.refresh(None).await;
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.refresh(None).await;
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        Ok(features::navigation::definition(
            &*self.workspace().await,
            &params.text_document_position_params,
        ))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        Ok(features::navigation::references(&*self.workspace().await, &params))
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        Ok(features::navigation::highlights(
            &*self.workspace().await,
            &params.text_document_position_params,
        ))
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        features::rename::prepare(&*self.workspace().await, &params)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        features::rename::rename(&*self.workspace().await, &params)
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        Ok(features::symbols::in_document(&*self.workspace().await, &params.text_document.uri))
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        Ok(Some(features::symbols::in_workspace(&*self.workspace().await, &params.query)))
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        let tokens =
            features::semantic_tokens::full(&*self.workspace().await, &params.text_document.uri);
        Ok(tokens.map(Into::into))
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        Ok(features::folding::ranges(&*self.workspace().await, &params.text_document.uri))
    }
}
